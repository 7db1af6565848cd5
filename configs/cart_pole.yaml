description: >-
  Can Sarsa with tiles learn to balance a pole? The task is from Barto, Sutton & Anderson (1983).
  Look for episodes growing from about 20 steps toward the limit of 500.
env: cart_pole
features: {name: tiles, tilings: 16, tiles: 4}
agent: {name: sarsa, alpha: 0.1/16, gamma: 0.99, lambda: 0.8, trace: replacing, epsilon: 0.1, epsilon_end: 0}
runs: 30
episodes: 300
