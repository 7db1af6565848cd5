"""Everything that rlexp knows about environments from outside."""
