"""Reads of files, releases and runs."""
