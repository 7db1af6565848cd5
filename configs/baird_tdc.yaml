description: >-
  Does a gradient correction make TD stable on Baird's example? This is Figure 11.5 of Sutton &
  Barto. Look for the projected Bellman error falling to near zero, while the weights stall where
  the value error is still near 2.
env: baird
features: baird
agent: {name: tdc, alpha: 0.005, beta: 0.05}
cases:
  - {label: sampled, runs: 30}
  - {label: expected, agent: {expected: true}, runs: 1}
steps: 1000
metric: rmspbe
snapshots: {from: 10, to: 1000, num: 100}
