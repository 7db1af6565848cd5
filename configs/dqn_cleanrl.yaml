description: >-
  Does DQN reach CleanRL's published returns, with CleanRL's settings? CleanRL reports three seeds
  of each task, and this takes minutes for ten. Look for CartPole near its ceiling of 500. Acrobot
  ends near -115 here, short of CleanRL's -90.
env: [cart_pole, acrobot]
features: {name: mlp, layers: [120, 84], scale_inputs: false, initializer: uniform, init_scale: 1}
agent:
  name: dqn
  alpha: 0.00025
  buffer: 10000
  batch_size: 128
  warmup: 10000
  update_every: 10
  target_every: 500
  epsilon: 1
  epsilon_end: 0.05
  decay_over: 250000
runs: 10
steps: 500000
