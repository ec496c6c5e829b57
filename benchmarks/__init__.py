"""Measurements of Signalbox. docs/performance.md says how to run them."""
