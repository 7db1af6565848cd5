"""What each agent, kind of features, task and command costs."""
