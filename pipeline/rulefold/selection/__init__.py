"""The graph work that an agent would otherwise do in its head. The CLI and the MCP server share these functions."""
