"""The report: verdicts in words, tables, and one page that holds them all."""
