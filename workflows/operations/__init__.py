"""Writes to files, releases and runs."""
