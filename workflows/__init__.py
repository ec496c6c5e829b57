"""What a brain is made of, release by release, and the record of every run."""
