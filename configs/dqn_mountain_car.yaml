description: >-
  What does a network make of Mountain Car's values, given replay and target weights? Look for the
  spiral of Sutton & Barto's Figure 10.1, smoothed, and lowered by the discount.
env: mountain_car
agent: {name: dqn, alpha: 0.001}
runs: 10
steps: 100000
max_episode_steps: 1000
