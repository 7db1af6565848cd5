"""Figures of stored results. They read runs, and run nothing."""
