description: >-
  Can a gradient correction take the place of target weights (Ghiassian et al. 2020)? Both agents
  replay into the same network, and neither has a copy to bootstrap from. Each has the paper's best
  step size. The paper's QRC ends at 230 steps an episode, and its Q-learning at 270. Both depend
  much on the first weights, which here are of the paper's size: from `initializer: he`, Q-learning
  comes out ahead.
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
