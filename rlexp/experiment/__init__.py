"""Running a spec: what is left to do, how it is shared among workers, and tuning."""
