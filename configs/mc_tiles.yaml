description: >-
  Which layout of tiles suits Mountain Car? See Sutton & Barto, Section 9.5.4. Look for wide tiles
  learning first, narrow ones slowly, and a single tiling doing worst.
env: mountain_car
agent: {name: sarsa, alpha: 0.5/tilings, epsilon: 0}
cases:
  - {label: 1 tiling of 16 x 16, features: {name: tiles, tilings: 1, tiles: 16}}
  - {label: 8 tilings of 8 x 8, features: {name: tiles, tilings: 8, tiles: 8}}
  - {label: 8 tilings of 16 x 16, features: {name: tiles, tilings: 8, tiles: 16}}
  - {label: 32 tilings of 4 x 4, features: {name: tiles, tilings: 32, tiles: 4}}
runs: 30
episodes: 300
