description: >-
  Can a gradient correction take the place of target weights? Both agents replay into the same
  network, with no copy to bootstrap from, at the best step sizes of Ghiassian et al. (2020). There
  QRC ends at 230 steps an episode, as it nearly does here, and Q-learning at 270, which is far
  better than here. The first weights matter: with `initializer: he`, Q-learning comes out ahead.
env: mountain_car
features: {name: mlp, layers: [32, 32], precision: float32, initializer: orthogonal}
optimizer: adam
agent: {gamma: 0.99, buffer: 4000, batch_size: 32}
cases:
  - agent: {name: qrc, alpha: 2**-8}
  - agent: {name: q_learning, alpha: 2**-11}
runs: 20
steps: 25000
max_episode_steps: 1000
