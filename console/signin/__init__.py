"""Signing in, joining, and getting back into an account."""
