description: >-
  How does the cost-to-go take shape as one run learns Mountain Car? This is Figure 10.1 of Sutton &
  Barto. Look for a small hill over the states visited first, which widens and rises to a peak at
  the valley's floor.
env: mountain_car
features: {name: tiles, tilings: 8, tiles: 8}
agent: {name: sarsa, alpha: 0.3/8, epsilon: 0}
runs: 1
episodes: 9000
snapshots: [428 steps, 12, 104, 1000, 9000]
