"""Organisations, members, brains, keys, the actor and the event log."""
