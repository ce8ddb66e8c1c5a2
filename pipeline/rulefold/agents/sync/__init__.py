"""Put a build where each agent really loads it. `run.sync_project` tells the steps in order."""
