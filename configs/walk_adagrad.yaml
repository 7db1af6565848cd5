description: >-
  What do gradient corrections cost where plain TD is stable? These are two of the random walks of
  Ghiassian et al. (2020), off-policy and with Adagrad. Look for TDRC and HTD staying close to TD,
  while TDC and GTD2 fall behind.
env: {name: random_walk, states: 5, controlled: true}
optimizer: adagrad
agent:
  name: [gtd2, tdc, htd, td, vtrace, tdrc]
  alpha: [1/32, 1/16, 1/8, 1/4, 1/2]
  rho_max: 1
  policy: {name: rightward, table: [[0.4, 0.6], [0.4, 0.6], [0.4, 0.6], [0.4, 0.6], [0.4, 0.6]]}
  behavior: uniform
cases:
  - {label: tabular, features: tabular}
  - label: dependent
    features:
      name: matrix
      rows:  # of unit length
        - [1, 0, 0]
        - [0.707107, 0.707107, 0]
        - [0.57735, 0.57735, 0.57735]
        - [0, 0.707107, 0.707107]
        - [0, 0, 1]
runs: 100
steps: 3000
record_every: 10
metric: rmspbe
