description: >-
  How should the average reward be estimated? The task is a ring of three states that pays 1 a lap
  (Sutton & Barto, Exercises 10.7 to 10.9). Look for the estimate from TD errors settling at 1/3,
  the one from rewards rippling for ever, and the unbiased step size getting there within a few
  laps.
env:
  name: mdp
  start: [1, 0, 0]
  transitions:  # state, action, next state, probability, reward
    - [0, 0, 1, 1, 0]
    - [1, 0, 2, 1, 0]
    - [2, 0, 0, 1, 1]
features: tabular
agent: {name: differential_sarsa, alpha: 0.3, beta: 0.05, epsilon: 0}
cases:
  - {label: from rewards, agent: {average_from: reward}}
  - {label: "from rewards, unbiased", agent: {average_from: reward, unbiased: true}}
  - {label: from TD errors}
runs: 1  # nothing here is random
steps: 120
metric: average_reward
