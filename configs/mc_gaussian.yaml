description: >-
  Can a Gaussian policy drive the car with a continuous force? The tiles and the time limit follow
  Degris, Pilarski & Sutton (2012). Look for a mean force that pushes the way the car is moving.
env: {name: mountain_car, continuous: true}
features: {name: tiles, tilings: 10, tiles: 10}
agent: {name: actor_critic, alpha: 0.03/10, critic_alpha: 0.3/10, lambda: 0.7}
max_episode_steps: 5000
runs: 50
episodes: 100
evaluate: 10
