"""A brain's files and their versions, workflows, templates, runs and their steps."""
