description: >-
  Can a small network learn Mountain Car online, with no replay? See Sutton & Barto, Section 9.7.
  Look for most runs ending under 200 steps an episode, and for a few that do far
  worse and raise the mean.
env: mountain_car
features: {name: mlp, layers: [32], activation: tanh}
agent:
  name: sarsa
  alpha: 0.001
  alpha_end: 0.0001
  gamma: 0.99  # bounds the values, which the network otherwise chases downward
  n: 4
  epsilon: 0.02
runs: 30
steps: 100000
max_episode_steps: 1000
