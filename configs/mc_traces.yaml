description: >-
  Which kind of trace learns Mountain Car fastest? This is after Figure 12.11 of Sutton & Barto.
  Look for true online traces doing best, then replacing ones, and for accumulating ones breaking
  down as the step size grows.
env: mountain_car
features: {name: tiles, tilings: 8, tiles: 8}
agent: {name: sarsa, epsilon: 0, lambda: 0.9}
cases:
  - agent: {trace: [true_online, replacing], alpha: [0.2/8, 0.4/8, 0.8/8, 1.2/8, 1.6/8]}
  - agent: {trace: accumulating, alpha: [0.1/8, 0.2/8, 0.3/8, 0.4/8, 0.5/8]}
runs: 100
episodes: 20
