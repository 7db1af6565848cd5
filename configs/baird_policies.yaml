description: >-
  Is it the features or the off-policy samples that break TD on Baird's example? See Sutton & Barto,
  Section 11.2. Look for the same behaviour and features being stable once the target is the
  behaviour itself.
env: baird
features: baird
agent: {name: td, alpha: 0.01, behavior: mostly_dashed}
cases:
  - {label: on-policy, agent: {policy: mostly_dashed}}
  - {label: off-policy, agent: {policy: solid}}
runs: 30
steps: 1000
