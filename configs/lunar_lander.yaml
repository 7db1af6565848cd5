description: >-
  Can Expected Sarsa with replay land a spacecraft? This is the capstone of Coursera's Reinforcement
  Learning Specialization. It needs Gymnasium's `box2d` extra, and takes minutes. Look for the mean
  return climbing to about 0, with some runs landing and others still hovering. The course's figure
  reads 160 at episode 300, which neither rlexp nor a separate one-run loop comes near. With
  `--episodes 1000` the mean passes 100 near episode 450, and ends near 185.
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
