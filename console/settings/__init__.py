"""The organisation's settings, and each member's own."""
