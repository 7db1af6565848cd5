description: >-
  How should the average reward be estimated? See Sutton & Barto, Exercises 10.8 and 10.9. Look for
  the estimate from TD errors settling exactly, the one from rewards rippling for ever, and the
  unbiased step size forgetting the first estimate at once.
env: two_loops
features: tabular
agent: {name: differential_td, alpha: 0.1, beta: 0.01, policy: right}
cases:
  - {label: from TD errors}
  - {label: from rewards, agent: {average_from: reward}}
  - {label: "from rewards, unbiased", agent: {average_from: reward, unbiased: true}}
runs: 1
steps: 1000
