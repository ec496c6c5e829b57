class RunFailure(Exception):
    """Ends the run as Failed. The message is for an operator, and says what to do."""
