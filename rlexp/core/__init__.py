"""What every other layer shares: array types, errors, parts, lanes and random numbers."""
