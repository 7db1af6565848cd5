"""Function approximators: weights, gradients, traces, and the optimizers that apply them."""
