description: >-
  Can discounting choose the policy that earns less? The left loop pays 1 now and the right one 2
  four steps later; see Sutton & Barto, Section 10.4. Look for gamma 0.8 settling for the left
  loop's 0.2 a step, while gamma 0.9 and the average reward find the right one's 0.4.
env: two_loops
features: tabular
agent: {alpha: 0.1, epsilon: 0.5, epsilon_end: 0}
cases:
  - {label: gamma 0.8, agent: {name: q_learning, gamma: 0.8}}
  - {label: gamma 0.9, agent: {name: q_learning, gamma: 0.9}}
  - {label: average reward, agent: differential_sarsa}
runs: 30
steps: 20000
record_every: 100
