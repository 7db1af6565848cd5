"""What an agent is up against: a task, features, a budget and, in prediction, the truth."""
