description: >-
  Can an actor and a critic, each a small network, balance the pole with no replay? Look for episodes
  growing from about 20 steps to several hundred.
env: cart_pole
features: {name: mlp, layers: [32], precision: float32}
agent:
  name: actor_critic
  alpha: 0.0005
  critic_alpha: 6*alpha
  gamma: 0.98
  lambda: 0.8
  discount_updates: false  # or late steps, where the cart drifts off, would teach the actor nothing
runs: 20
steps: 20000
