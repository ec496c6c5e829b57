"""Entries: the signals that a brain might learn from or act on."""
