"""Ways to start: `init`, `split` for one handbook, and `import` for a project's agent files."""
