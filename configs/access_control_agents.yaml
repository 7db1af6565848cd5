description: >-
  Whose average reward do differential Sarsa and Q-learning estimate? The task is Example 10.2 of
  Sutton & Barto. Look for Sarsa's estimate nearing the gain of its own exploring policy, and
  Q-learning's the optimal gain, which it does not earn while it explores.
env: access_control
features: tabular
agent:
  name: [differential_sarsa, differential_q_learning]
  alpha: 0.05
  beta: 0.002
  epsilon: 0.3
runs: 30
steps: 100000
record_every: 1000
