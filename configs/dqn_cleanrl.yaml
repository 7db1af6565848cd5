description: >-
  Does DQN reach CleanRL's published returns, with CleanRL's settings? CleanRL reports three seeds
  of each task, and this takes several minutes. Look for CartPole near its ceiling of 500, and
  Acrobot near -90. Acrobot is Gymnasium's, which gives its angles as sines and cosines.
cases:
  - {env: cart_pole, runs: 10}
  - {env: Acrobot-v1, runs: 6}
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
steps: 500000
