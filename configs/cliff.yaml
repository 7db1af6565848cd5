description: >-
  Why does Sarsa earn more than Q-learning on the cliff? This is Example 6.6 of Sutton & Barto. Look
  for Q-learning learning the shortest path, along the edge, and falling off it as it explores,
  while Sarsa keeps its distance.
env: cliff_walking
features: tabular
agent:
  name: [sarsa, q_learning]
  alpha: 0.5
  epsilon: 0.1
runs: 100
episodes: 500
