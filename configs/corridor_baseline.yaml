description: >-
  Does a baseline speed REINFORCE up? This is Figure 13.2 of Sutton & Barto. Look for the baseline
  allowing a step size 16 times as large, and nearing the exact best within 100 episodes.
env: short_corridor
agent:
  name: reinforce
  init_weights: [1.472, -1.472]  # goes right with probability 0.05
cases:
  - {label: without a baseline, agent: {alpha: 2^-13}}
  - {label: with a baseline, agent: {alpha: 2^-9, critic_alpha: 2^-6}}
max_episode_steps: 300
runs: 100
episodes: 1000
