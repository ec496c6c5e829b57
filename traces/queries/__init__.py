"""Reads of spans and transcripts."""
