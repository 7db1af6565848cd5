description: >-
  Can Sarsa with tiles learn to swing a two-link arm up? The task is from Sutton (1996). Look for
  the return rising from -500, where episodes are cut, to about -100.
env: acrobot
features: {name: tiles, tilings: 16, tiles: 4}
agent: {name: sarsa, alpha: 0.3/16, epsilon: 0, lambda: 0.9, trace: replacing}
runs: 30
episodes: 200
