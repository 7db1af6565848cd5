description: >-
  Does it matter how Sarsa explores the cliff? The task is Example 6.6 of Sutton & Barto. Look for
  softmax earning more than epsilon-greedy: it seldom tries an action that it knows to be terrible.
env: cliff_walking
features: tabular
agent: {name: sarsa, alpha: 0.5}
cases:
  - {label: epsilon-greedy, agent: {epsilon: 0.1}}
  - {label: softmax, agent: {temperature: 0.5}}
runs: 100
episodes: 300
