plugins: [double_q.py]
env: cliff_walking
agent: {name: [double_q, q_learning], alpha: 0.5, temperature: 0.3}
runs: 30
episodes: 300
max_episode_steps: 200
evaluate: 5
