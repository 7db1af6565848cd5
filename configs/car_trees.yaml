description: >
  Fitted Q-iteration on the car on the hill (Ernst et al. 2005): trees that are grown anew in each
  iteration, against frozen trees and nearest neighbours, which only average. It is small, to be
  quick; the paper has 1,000 episodes, 50 trees and 50 iterations.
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
