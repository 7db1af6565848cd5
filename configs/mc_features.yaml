description: >-
  Which features suit Mountain Car: tiles, Fourier, radial or learned? See Sutton & Barto, Sections
  9.5 and 9.7. Look for the fixed features learning sooner than the network, which must find its
  own, and for tiles ending lowest.
env: mountain_car
agent: {name: sarsa, gamma: 0.99, n: 4, epsilon: 0.02}
cases:
  - {label: tiles, features: tiles, agent: {alpha: 0.3/8}}
  - {label: Fourier, features: {name: fourier, order: 5, scale_steps: true}, agent: {alpha: 0.004}}
  - {label: RBF, features: {name: rbf, centers: 8}, agent: {alpha: 0.02}}
  - label: network
    features: {name: mlp, activation: tanh}
    agent: {alpha: 0.001, alpha_end: 1e-4}
runs: 30
steps: 50000
max_episode_steps: 1000
