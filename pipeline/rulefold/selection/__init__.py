"""Choosing the rules for a task: list them, pack them, suggest them, and verify the receipt.

This is the graph work that an agent would otherwise do in its head. The commands, the MCP server and the Python API
all call these functions.
"""
