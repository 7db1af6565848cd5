description: >-
  Do wavelets fit a smooth value function as well as cosines do? Each basis has four features for a
  walk of eight states. Look for the Haar wavelets, which are steps, stopping at a larger error than
  the Fourier basis.
env: {name: random_walk, states: 8}
agent: {name: td, alpha: 0.05, alpha_end: 0.001, schedule: inverse}
cases:
  - {label: Fourier, features: {name: fourier, order: 3}}
  - label: Haar wavelets
    features:
      name: matrix
      rows:  # a constant, one wavelet over all the states, and one over each half
        - [1, 1, 1, 0]
        - [1, 1, 1, 0]
        - [1, 1, -1, 0]
        - [1, 1, -1, 0]
        - [1, -1, 0, 1]
        - [1, -1, 0, 1]
        - [1, -1, 0, -1]
        - [1, -1, 0, -1]
runs: 30
episodes: 500
