description: >-
  How fast are the values of a fixed Mountain Car policy learned? The policy pushes the way that
  the car is moving, and rollouts give its true values. Look for Monte Carlo and traces getting
  there long before TD(0).
env: mountain_car
features: {name: tiles, tilings: 8, tiles: 8}
agent: {policy: with_velocity}
cases:
  - {label: Monte Carlo, agent: {name: mc, alpha: 0.02/8}}
  - {label: TD(0), agent: {name: td, alpha: 0.2/8}}
  - {label: TD(0.9), agent: {name: td, alpha: 0.05/8, lambda: 0.9}}
runs: 30
episodes: 200
