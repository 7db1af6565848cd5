description: >
  Do trees or neighbours fit the car on the hill better? Fitted Q-iteration grows its trees anew in
  each iteration, beside frozen trees and nearest neighbours, which only average. It is small, to be
  quick; Ernst et al. (2005) have 1,000 episodes, 50 trees and 50 iterations.
env: car_on_hill
max_episode_steps: 100
data: {episodes: 300}
cases:
  - {label: trees, features: {name: trees, trees: 5}}
  - {label: frozen trees, features: {name: trees, trees: 5, frozen: true}}
  - label: neighbours
    features: {name: neighbors, k: 2, bounds: [[-3, 3], [-3, 3]]}  # equal ranges: no scaling
agent: {name: fqi, gamma: 0.95}
iterations: 20
record_every: 2
runs: 5
