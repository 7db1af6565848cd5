description: >-
  Which customers should a queue with ten servers accept? This is Figure 10.5 of Sutton & Barto,
  with thirty shorter runs in place of one of two million steps. Look for low priorities being
  rejected when few servers are free, and for a reward near 2.65 a step, the best that epsilon 0.1
  allows.
env: access_control
features: tabular
agent: {name: differential_sarsa, alpha: 0.01, beta: 0.01, epsilon: 0.1}
runs: 30
steps: 400000
record_every: 4000
