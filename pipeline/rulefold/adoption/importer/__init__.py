"""`import`: a project's agent files become a skill. `run.import_project` tells the steps in order."""
