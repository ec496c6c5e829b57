"""Outside agents' spans: how they are stored, and read as one transcript."""
