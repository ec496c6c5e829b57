"""The API under /api/v1: for people, with a personal token, in snake_case."""
