"""Writes to requests and credentials."""
