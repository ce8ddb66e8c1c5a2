"""`scan`: what the agents load today, what is wrong with it, and what `adopt` would save. Nothing is written."""
