description: >
  LSPI on the chain of 20 states, from one random walk of 5,000 steps (Lagoudakis & Parr 2003). It
  finds the optimal policy, worth 5.42, in about four iterations, and so does fitted Q-iteration.
env: {name: chain_walk, states: 20}
data: {steps: 5000}
features: {name: polynomial, order: 4}
agent: [lspi, fqi]
iterations: 12
runs: 30
