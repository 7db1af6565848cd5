"""Learning rules, each under its equations from Sutton & Barto (2nd edition).

v̂(S) stands for q̂(S, A) too: a rule neither knows which it learns nor what holds the values.
"""
