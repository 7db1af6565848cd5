"""From the names and numbers of a configuration to the parts that they stand for."""
