"""Use cases of the feed that reach into tasks, runs and brains."""
