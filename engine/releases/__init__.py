"""Deploys, edits by agents and rollbacks, each of which makes a release."""
