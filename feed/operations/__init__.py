"""Writes to the feed. Each joins the transaction of whatever caused it."""
