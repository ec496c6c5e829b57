"""Runs: the list, one run as a conversation, and what a manager may do to it."""
