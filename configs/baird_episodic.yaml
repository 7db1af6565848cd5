description: >-
  Are Monte Carlo and TD stable on Baird's features when they learn on-policy? This is the episodic
  example of Stanford's CS234, Lecture 5: the lower state ends one step in a hundred. Look for both
  errors falling toward zero, although these features make off-policy TD diverge.
env: {name: baird, stop: 0.01}
features: baird
agent:
  name: [mc, td]
  alpha: 0.05
  gamma: 0.9
  policy: solid
  init_weights: [1, 1, 1, 1, 1, 1, 1, 1]
runs: 30
episodes: 200
snapshots: {from: 2, to: 200, num: 100}
