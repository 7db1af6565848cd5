description: >-
  What explores Mountain Car better, random actions or optimism? See Sutton & Barto, Example 10.1.
  Every return is negative, so values that start at 0 are optimistic. Look for optimism reaching
  the goal at once and pessimistic runs staying in the valley. Random actions add so little that
  the curves of "optimism" and "both" coincide.
env: mountain_car
features: {name: tiles, tilings: 8, tiles: 8}
agent: {name: sarsa, alpha: 0.5/8, gamma: 0.99}  # so that no return is below -100
cases:
  - {label: optimism, agent: {init: 0, epsilon: 0}}
  - {label: epsilon-greedy, agent: {init: -110, epsilon: 0.1}}
  - {label: both, agent: {init: 0, epsilon: 0.1}}
  - {label: neither, agent: {init: -110, epsilon: 0}}
runs: 30
episodes: 50
max_episode_steps: 1000
visits: true
