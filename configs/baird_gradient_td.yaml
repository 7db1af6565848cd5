description: >-
  How do the gradient TD methods compare on Baird's example? See Sutton & Barto, Section 11.7. Look
  for GTD2, TDC and TDRC all driving down the projected Bellman error.
env: baird
features: baird
agent:
  name: [gtd2, tdc, tdrc]
  alpha: 0.005
  beta: 0.05
runs: 30
steps: 3000
metric: rmspbe
