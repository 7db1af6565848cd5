description: >-
  Can Sarsa learn to walk around the puddles? The task is after Boyan & Moore (1995). Look for the
  puddles standing out in the learned values, and for a policy that skirts them.
env: puddle_world
features: {name: tiles, tilings: 8, tiles: 8}
agent: {name: sarsa, alpha: 0.3/8, epsilon: 0, lambda: 0.8, trace: replacing}
runs: 30
episodes: 500
