description: >-
  How fast does REINFORCE find the best random policy on the short corridor? This is Figure 13.1 of
  Sutton & Barto. Look for the largest step size coming closest to the exact best, -11.66.
env: short_corridor
agent:
  name: reinforce
  alpha: [2^-12, 2^-13, 2^-14]
  init_weights: [1.472, -1.472]  # goes right with probability 0.05
max_episode_steps: 300  # the update from a longer episode can overshoot to always going right
runs: 100
episodes: 1000
