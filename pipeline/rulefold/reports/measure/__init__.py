"""What a build costs an agent, in tokens."""
