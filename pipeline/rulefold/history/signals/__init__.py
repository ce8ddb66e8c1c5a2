"""What the archived conversations say of the rules. `run.py` tells it in order."""
