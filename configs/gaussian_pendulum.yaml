description: >-
  Can a Gaussian actor-critic on tiles learn Gymnasium's Pendulum-v1, with its continuous torque?
  Look for returns rising from about -1,200 to about -200.
env: Pendulum-v1
features: {name: tiles, tilings: 8, tiles: 6}
agent:
  name: actor_critic
  alpha: 0.024/8
  critic_alpha: 0.32/8
  gamma: 0.95
  lambda: 0.7
  discount_updates: false  # or the end of each episode would teach the actor nothing
runs: 10
episodes: 120
