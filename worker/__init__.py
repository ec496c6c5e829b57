"""Background work: what there is to do, and the worker that does it."""
