"""Django's PostgreSQL backend, with our settings for each session."""
