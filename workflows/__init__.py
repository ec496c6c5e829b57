"""Releases, workflows, runs and steps."""
