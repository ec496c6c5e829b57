"""Calling a model. Only `endpoints` and `terms` are light; load the rest on first use."""
