description: >-
  Can Q-learning learn to fetch and deliver a passenger? The task is Gymnasium's Taxi-v4. Look for
  the return rising from below -500 to about 8.
env: {name: Taxi-v4, from_table: true}
features: tabular
agent: {name: q_learning, alpha: 0.5, epsilon: 0}
runs: 30
episodes: 1500
