"""Features: what a value function sees of a state."""
