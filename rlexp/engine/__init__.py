"""The lockstep engine: hundreds of runs step together, as the lanes of NumPy arrays."""
