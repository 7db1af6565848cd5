description: >
  Why average? Fitted Q-iteration on one set of data from the car on the hill. Least squares on
  polynomials can overshoot its targets, and diverges. Neighbours and frozen trees only take means
  of them, so each change is at most gamma times the last (Gordon 1995).
env: car_on_hill
max_episode_steps: 100
data: {episodes: 200}
cases:
  - {label: least squares, features: {name: polynomial, order: 5}}
  - {label: neighbours, features: {name: neighbors, k: 5}}
  - {label: frozen trees, features: {name: trees, trees: 10, frozen: true}}
agent: {name: fqi, gamma: 0.95}
iterations: 30
evaluate: 5
metric: change
runs: 1
