description: >-
  Do Sarsa, Expected Sarsa and Q-learning differ on Mountain Car? The task and tiles are those of
  Sutton & Barto, Example 10.1. Look for three curves that nearly coincide: the means differ by a
  few steps.
env: mountain_car
features: {name: tiles, tilings: 8, tiles: 8}
agent:
  name: [sarsa, expected_sarsa, q_learning]
  alpha: 0.5/8
  epsilon: 0.1
runs: 100
episodes: 300
