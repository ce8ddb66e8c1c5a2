"""Why a file or a rule loads, or does not, in each agent. `run.explain` is the way in."""
