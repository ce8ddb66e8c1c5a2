"""One project: its root, its build, what spares making that build again, and its registry."""
