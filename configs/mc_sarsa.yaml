description: >-
  How does the step size change Sarsa's learning on Mountain Car? This is Figure 10.2 of Sutton &
  Barto. Look for the larger step sizes learning faster and ending lower.
env: mountain_car
features: {name: tiles, tilings: 8, tiles: 8}
agent:
  name: sarsa
  alpha: [0.1/8, 0.2/8, 0.5/8]
  epsilon: 0
runs: 100
episodes: 500
