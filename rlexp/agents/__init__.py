"""Agents. Each says what to bootstrap from and how to act, and picks a rule to spread the error."""
