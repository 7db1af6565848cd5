"""Figures of what was learned: values, policies, weights and visits."""
