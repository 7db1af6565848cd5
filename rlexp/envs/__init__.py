"""The tasks: pure dynamics over lanes, with no clocks, limits or resets of their own."""
