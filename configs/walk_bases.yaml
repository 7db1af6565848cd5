description: >-
  Do Fourier features beat polynomials on the long random walk? This is Figure 9.5 of Sutton &
  Barto. Look for Fourier features ending with half the error, whatever the order.
env: {name: random_walk, states: 1000, jump: 100}
agent: {name: mc, visit: every}
cases:
  - {features: {name: fourier, order: [5, 10, 20]}, agent: {alpha: 5e-5}}
  - {features: {name: polynomial, order: [5, 10, 20]}, agent: {alpha: 1e-4}}
runs: 30
episodes: 5000
record_every: 50
