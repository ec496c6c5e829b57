"""A backup is a zip of JSON lines, one file for each table, that either database can load."""
