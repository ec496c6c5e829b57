"""What Signalbox notices in a workflow's grades, and tells people of."""
