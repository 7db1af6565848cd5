description: >-
  Which n and step size give the best early learning on Mountain Car? This is Figure 10.4 of Sutton
  & Barto. Look for n = 4 doing best, and for the best step size shrinking as n grows.
env: mountain_car
features: {name: tiles, tilings: 8, tiles: 8}
agent: {name: sarsa, epsilon: 0}
cases:  # the longer the return, the smaller the step size at which learning breaks down
  - agent: {n: [1, 2, 4], alpha: [0.25/8, 0.5/8, 0.758/8, 1/8, 1.32/8]}
  - agent: {n: 8, alpha: [0.125/8, 0.25/8, 0.5/8, 0.758/8]}
  - agent: {n: 16, alpha: [0.125/8, 0.25/8, 0.5/8]}
runs: 100
episodes: 50
