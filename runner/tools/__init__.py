"""The system tools."""
