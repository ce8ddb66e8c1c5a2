"""The MCP server: the functions behind the CLI, as tools."""
