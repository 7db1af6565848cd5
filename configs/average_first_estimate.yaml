description: >-
  What if the first estimate of the average reward is far off? The task is Example 10.2 of Sutton &
  Barto. Look for every estimate coming back to the reward that is earned, without divergence, and
  for the start that is too low costing the most.
env: access_control
features: tabular
agent:
  name: differential_sarsa
  alpha: 0.01
  beta: 0.001
  average_init: [-20, 0, 20]
runs: 30
steps: 50000
record_every: 500
