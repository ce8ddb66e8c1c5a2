"""References to files and scripts that a project no longer has. Where it cannot be told, nothing is said."""
