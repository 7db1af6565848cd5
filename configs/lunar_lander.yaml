description: >-
  Can Expected Sarsa with replay land a spacecraft? This is the capstone of Coursera's Reinforcement
  Learning Specialization, and it needs Gymnasium's `box2d` extra. Look for the return
  passing 100 within 300 episodes.
env: LunarLander-v3
# The course feeds observations in as they are, to weights of about this size.
features: {name: mlp, layers: [256], precision: float32, scale_inputs: false, init_scale: 0.1}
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
runs: 5
episodes: 300
