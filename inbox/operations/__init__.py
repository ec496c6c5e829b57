"""Writes to entries and tasks. `engine.tasks` composes those that start or stop a run."""
