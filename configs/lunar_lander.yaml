description: >-
  Can Expected Sarsa with replay land a spacecraft? This is the capstone of Coursera's Reinforcement
  Learning Specialization, and it needs Gymnasium's `box2d` extra. Look for the lander
  learning to hover instead of crashing. The course's mean return is 160 by episode 300, on
  version 2 of the task; these runs fall well short of that, and we have not found out why.
env: LunarLander-v3
features:
  name: mlp
  layers: [256]
  precision: float32
  scale_inputs: false
  initializer: orthogonal
optimizer: adam
agent:
  name: expected_sarsa
  alpha: 0.001
  temperature: 0.001
  buffer: 50000
  batch_size: 8
  warmup: 8
  updates: 4
  target_every: 1
runs: 10
episodes: 300
