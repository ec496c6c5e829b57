"""Workflows: what each does, its runs, and how its grades have moved."""
