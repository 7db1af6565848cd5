"""Exact answers about a spec, as data for programs and as sentences and tables for people."""
