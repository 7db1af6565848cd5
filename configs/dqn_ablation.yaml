description: >-
  Which of DQN's two devices matters more, replay or the target weights (Mnih et al. 2015)? Each
  case makes one update in four steps, and drops one device. Look for replay mattering, and for the
  target weights making little difference on so easy a task.
env: cart_pole
agent: {name: dqn, alpha: 0.001}
cases:
  - {label: DQN}
  - {label: no target weights, agent: {target_every: null}}
  - {label: no replay, agent: {buffer: 1}}
runs: 20
steps: 40000
