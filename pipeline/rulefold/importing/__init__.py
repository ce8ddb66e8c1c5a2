"""A project's existing agent files become skills. No original is changed."""
