"""Grades, daily trends, the effect of a change, and regressions."""
