description: >-
  How does an actor-critic compare with Sarsa on the same tiles? The task is Sutton & Barto's Example
  10.1. Look for the actor-critics ending 10 to 20 steps below Sarsa; none of the three is tuned.
env: mountain_car
features: {name: tiles, tilings: 8, tiles: 8}
cases:
  - {label: Sarsa, agent: {name: sarsa, alpha: 0.5/8, epsilon: 0}}
  - {label: actor-critic, agent: {name: actor_critic, alpha: 0.1/8, critic_alpha: 0.5/8}}
  - label: actor-critic with traces
    agent: {name: actor_critic, alpha: 0.05/8, critic_alpha: 0.2/8, lambda: 0.8}
runs: 50
episodes: 200
