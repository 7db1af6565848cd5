description: >-
  How much do traces help Sarsa's early learning on Mountain Car? This is Figure 12.10 of Sutton &
  Barto. Look for lambda 0.92 beating lambda 0 at every step size.
env: mountain_car
features: {name: tiles, tilings: 8, tiles: 8}
agent:
  name: sarsa
  alpha: [0.25/8, 0.5/8, 0.758/8, 1/8, 1.32/8]
  epsilon: 0
  lambda: [0, 0.68, 0.84, 0.92, 0.98]
  trace: replacing
runs: 50
episodes: 50
