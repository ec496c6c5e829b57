"""The sample brain that `serve --demo` adds. Its history is invented, and marked as such."""
