"""Commands that study the rules and change none: audit, lint, measure, stats, site and graph."""
