"""The transitions that batch agents learn from, and the files that hold them."""
