description: >-
  Can an average-reward actor-critic swing a pendulum up and hold it? The task and settings are those
  of the Reinforcement Learning Specialization. Look for a reward near 0 from about step 6,000, and
  for a policy that pumps energy in and then brakes at the top.
env: pendulum
features: {name: tiles, tilings: 32, tiles: 8}
agent:
  name: differential_actor_critic
  alpha: 2^-2/32
  critic_alpha: 8*alpha
  beta: 2^-6
runs: 50
steps: 20000
record_every: 100
