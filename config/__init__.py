"""Settings, URLs, the ASGI front and the server's commands."""
