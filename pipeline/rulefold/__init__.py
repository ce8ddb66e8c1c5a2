"""rulefold compiles handbooks of coding rules for AI agents.

The command line and its file formats are the public interface. Every submodule is internal.
"""

__all__: list[str] = []
