description: >-
  Does optimism survive generalization? Each run starts greedy, with every value at 0, above any
  return. Look for tiles, which lose their optimism one place at a time, covering the most states,
  and for one feature, which loses it everywhere at once, covering the fewest.
env: mountain_car
agent: {name: sarsa, epsilon: 0, gamma: 0.99, init: 0}
cases:
  - {label: one feature, features: constant, agent: {alpha: 0.1}}
  - {label: tiles, features: tiles, agent: {alpha: 0.5/8}}
  - {label: network, features: {name: mlp, activation: tanh}, agent: {alpha: 0.001}}
runs: 30
episodes: 20
max_episode_steps: 1000
visits: true
