"""Writes to organisations, members, brains and keys."""
