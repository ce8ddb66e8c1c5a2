"""Defaults that the command line shows in its help, and so needs without loading the code that uses them."""

DEFAULT_LIMIT = 10
"""How many rules `suggest` gives."""
