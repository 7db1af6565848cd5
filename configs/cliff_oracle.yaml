description: >-
  How well can features fit action values that an oracle supplies? The values are those of random
  moves on the cliff of Sutton & Barto, Example 6.6. Look for the table's error heading to zero,
  and for coarse tiles stopping at the best that they can represent.
env: cliff_walking
features: [tabular, {name: tiles, tilings: 1, tiles: 3}]
agent: {name: oracle, learns: action_values, alpha: 0.5, alpha_end: 0.01, gamma: 0.9}
runs: 30
steps: 50000
