"""`draft`: conditions, patterns, paths and edges for the rules that have none. `run.py` tells it in order."""
