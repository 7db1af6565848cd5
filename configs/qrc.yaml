description: >-
  Can a gradient correction take the place of target weights (Ghiassian et al. 2020)? Both agents
  replay into the same network, and neither has a copy to bootstrap from. Look for QRC getting up
  the hill sooner, each at the paper's best step size.
env: mountain_car
features: {name: mlp, layers: [32, 32], precision: float32}
optimizer: adam
agent: {gamma: 0.99, buffer: 4000, batch_size: 32}
cases:
  - agent: {name: qrc, alpha: 2**-8}
  - agent: {name: q_learning, alpha: 2**-11}
runs: 20
steps: 25000
max_episode_steps: 1000
