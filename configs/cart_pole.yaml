description: >-
  Can Sarsa with tiles learn to balance a pole? The task is from Barto, Sutton & Anderson (1983).
  Look for episodes growing to the limit of 500 steps.
env: cart_pole
features: {name: tiles, tilings: 16, tiles: 4}
agent:
  name: sarsa
  alpha: 0.4/16
  gamma: 0.99
  init: 100  # the value of never falling, so that untried actions look good
  epsilon: 0
  lambda: 0.8
  trace: replacing
runs: 30
episodes: 200
