description: >-
  How much do DQN's runs differ from each other? This is the preset with only a step size given, on
  the pole of Barto, Sutton & Anderson (1983). Look for a leap soon after the warm-up and then a
  slow climb, with a band that stays wide: single runs balance the pole, forget how, and relearn.
env: cart_pole
agent: {name: dqn, alpha: 0.001}
runs: 30
steps: 50000
