description: >-
  Do many offset tilings beat a single one? This is Figure 9.10 of Sutton & Barto, with tiles 200
  states wide. Look for the two starting alike, and for fifty tilings ending lower.
env: {name: random_walk, states: 1000, jump: 100}
features: {name: tiles, tilings: [1, 50], tiles: 5}
agent: {name: mc, visit: every, alpha: 1e-4/tilings}
runs: 30
episodes: 5000
record_every: 50
