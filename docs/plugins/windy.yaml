plugins: [slow_target.py, haar.py, windy_line.py]
env: {name: windy_line, wind: 0.03}
features: {name: haar, levels: 3}
agent:
  name: [slow_target, q_learning]
  alpha: 0.05
  tau: [0.01, 0.1]
runs: 20
episodes: 50
