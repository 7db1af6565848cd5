description: >-
  Is a network better than tiles on a walk of 500 states? This is an assignment of Coursera's
  Reinforcement Learning Specialization. Look for tiles winning by far: they know which states are
  neighbours, and a network on one-hot inputs does not.
env: {name: random_walk, states: 500, jump: 100}
cases:
  - label: network with Adam
    features: {name: mlp, layers: [100], precision: float32}
    optimizer: {name: adam, eps: 0.0001}
    agent: {name: td, alpha: 0.001}
  - label: tiles
    features: {name: tiles, tilings: 50, tiles: 6}
    agent: {name: td, alpha: 0.1/50}
runs: 20
episodes: 1000
record_every: 10
