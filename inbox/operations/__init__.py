"""Writes to entries and tasks. `engine.inbox` composes those that start or stop a run."""
