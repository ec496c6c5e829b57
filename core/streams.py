# The message of the CancelledError that ends a streamed response when the server is stopping.
# Without it, the client has gone.
SERVER_STOPPING = "The server is stopping."
