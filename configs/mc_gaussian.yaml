description: >-
  Can a Gaussian policy drive the car with a continuous force? Look for every run reaching the goal,
  and for a mean force that pushes the way the car is moving.
env: {name: mountain_car, continuous: true}
features: {name: tiles, tilings: 10, tiles: 10}
agent: {name: actor_critic, alpha: 0.01/10, critic_alpha: 0.3/10, lambda: 0.7}
max_episode_steps: 2000
runs: 50
episodes: 100
evaluate: 10
