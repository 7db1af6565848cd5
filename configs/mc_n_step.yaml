description: >-
  Does looking eight steps ahead speed Sarsa up on Mountain Car? This is Figure 10.3 of Sutton &
  Barto. Look for n = 8 learning faster and ending lower.
env: mountain_car
features: {name: tiles, tilings: 8, tiles: 8}
agent: {name: sarsa, epsilon: 0}
cases:
  - {label: n = 1, agent: {n: 1, alpha: 0.5/8}}
  - {label: n = 8, agent: {n: 8, alpha: 0.3/8}}
runs: 100
episodes: 500
