"""What every other folder builds on: diagnostics, limits, text, globs, tokens and settings."""
