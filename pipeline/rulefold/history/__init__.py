"""The local archive of conversations: importing, searching and forgetting them, and what they say of the rules."""
