description: >-
  How much more does least squares get from the same episodes? The task is Boyan's chain (Boyan
  1999), whose features can hold the true values. Look for batch Monte Carlo and LSTD, whose curves
  all but coincide, staying below their incremental kin with no step size to tune.
env: boyan_chain
features: boyan
cases:
  - {label: Monte Carlo, agent: {name: mc, alpha: 0.05}}
  - {label: batch Monte Carlo, agent: batch_mc}
  - {label: TD(0), agent: {name: td, alpha: 0.1}}
  - {label: LSTD, agent: lstd}
runs: 100
episodes: 200
