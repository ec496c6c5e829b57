"""Use cases that join several of the packages below it."""
