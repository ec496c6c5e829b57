"""Running a workflow: from wherever its stored steps end, until it finishes, parks or stops."""
