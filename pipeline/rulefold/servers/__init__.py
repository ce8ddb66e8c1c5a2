"""The two programs that keep running: the MCP server and the team registry."""
