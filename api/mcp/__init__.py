"""The Model Context Protocol at /mcp, for agents that hold a brain key."""
