"""Authoring checks: what builds, but would serve an agent badly. To add a check, add a function to `checks.py`."""
