description: >-
  What are the differential values of always going left, or right? The example is from Alberta's
  CMPUT 397; `rlexp solve` gives the hub's action values, 0.4 and 1.4, or -1.8 and -0.8. Look for
  differential TD learning the values exactly, in the loop that each policy visits.
env: two_loops
features: tabular
agent:
  name: differential_td
  alpha: 0.1
  beta: 0.01
  policy: [left, right]
runs: 1  # nothing here is random
steps: 1000
