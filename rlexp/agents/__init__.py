"""Agents: how each acts, and which rule it learns by."""
