"""What a project's instructions cost each agent, found by replaying its last commits as tasks."""
