plugins: [tidbd.py]
env: {name: random_walk, states: 19}
agent: {name: tidbd, alpha: 0.02, theta: [0, 0.3, 1], lambda: 0.5}
runs: 30
episodes: 200
