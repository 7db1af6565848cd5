description: >-
  Which off-policy method predicts best, and at which step sizes? This is the Collision study of
  Ghiassian & Sutton (2021), in which each run draws its own features. Look for three tiers: the
  emphatic methods do well even at lambda 0, TD and the gradient methods need lambda 1, and Tree
  Backup and V-trace, which are the same on this task, stay behind.
env: collision
features: {name: random_binary, size: 6, active: 3}
agent:
  lambda: [0, 1]
  alpha: {from: 1/2048, to: 1/8, num: 9, scale: log}
cases:
  - {label: TD, agent: {name: td}}
  - {label: TDC, agent: {name: tdc}}
  - {label: GTD2, agent: {name: gtd2}}
  - {label: HTD, agent: {name: htd}}
  - {label: TDRC, agent: {name: tdrc}}
  - {label: ETD, agent: {name: etd}}
  - {label: ETD with β 0.5, agent: {name: etd, followon_decay: 0.5}}
  - {label: Tree Backup, agent: {name: tree_backup}}
  - {label: V-trace, agent: {name: vtrace}}
runs: 50
steps: 20000
record_every: 100
