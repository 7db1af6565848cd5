description: >-
  How well can Monte Carlo control learn to play blackjack? The task is Example 5.1 of Sutton &
  Barto, as Gymnasium's Blackjack-v1. Look for the loss falling from about 0.4 a hand to about 0.1:
  the house keeps an edge. Single hands are noisy, so plot with `--smooth 500`.
env: Blackjack-v1
features: tabular
agent: {name: mc_control, alpha: 0.03, gamma: 1, epsilon: 1, epsilon_end: 0, decay_over: 8000}
runs: 10
episodes: 10000
