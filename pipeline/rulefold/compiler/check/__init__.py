"""The check stage: what must hold across files."""
