"""Figures of how well the runs scored."""
