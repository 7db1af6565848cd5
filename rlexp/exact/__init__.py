"""Exact answers for finite tasks, as functions of arrays."""
