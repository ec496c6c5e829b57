"""Reads of requests and credentials."""
