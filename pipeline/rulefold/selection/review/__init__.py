"""`review`: the rules that a change triggers, and the violations in it."""
