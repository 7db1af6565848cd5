description: >
  SBEED with networks for the values, the policy and the dual, beside fitted Q-iteration with one.
  Both learn to balance the pole from nothing but random episodes, which fall within some 22 steps.
env: cart_pole
max_episode_steps: 200
data: {episodes: 200}
features: {name: mlp, layers: [32], activation: tanh}
agent:
  name: [sbeed, fqi]
  gamma: 0.95
  alpha: 0.01
  alpha_end: 0.001
  batch_size: 128
  updates: 50
optimizer: adam
iterations: 20
metric: steps
runs: 5
