"""The HTTP interfaces for programs and scripts."""
