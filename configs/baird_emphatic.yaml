description: >-
  Does emphasis make TD stable on Baird's example? This is Figure 11.6 of Sutton & Barto. Look for
  expected updates swinging and then settling, with zero error, and for sampled ones being too
  noisy to follow them.
env: baird
features: baird
agent: {name: etd, alpha: 0.03}
cases:
  - {label: sampled, runs: 30}
  - {label: expected, agent: {expected: true}, runs: 1}
steps: 1000
snapshots: {from: 10, to: 1000, num: 100}
