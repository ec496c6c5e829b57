"""Outside agents' telemetry becomes runs, scores and grades."""
