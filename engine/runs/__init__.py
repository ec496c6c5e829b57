"""Starting, recording and finishing runs, with all that follows from each."""
