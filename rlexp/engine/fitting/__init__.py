"""Running batch agents: get the data, fit, and evaluate."""
