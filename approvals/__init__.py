"""Requests for a decision: who may decide them, signatures, claims and credentials."""
