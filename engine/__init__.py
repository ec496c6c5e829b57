"""Use cases that span packages, and running things."""
