description: >
  Do eligibility traces help Sarsa across three tasks? Each lambda gets its best step size on each
  task, and `score_range` puts the tasks on one scale. Look for lambda 0 learning slowest overall,
  though not on every task. `rlexp report` gives the aggregates.
features: {name: tiles, tiles: 4}
agent: {name: sarsa, lambda: [0, 0.5, 0.9], alpha: [2^-3/8, 2^-2/8, 2^-1/8]}
episodes: 50
max_episode_steps: 300
runs: 15
cases:
  - {env: mountain_car, score_range: [300, 100]}
  - {env: cart_pole, score_range: [0, 300]}
  - {env: puddle_world, score_range: [-400, 0]}
