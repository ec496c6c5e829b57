"""Learning entries, tasks, triggers, approval and assignment."""
