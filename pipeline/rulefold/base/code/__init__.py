"""Finding `whenCode` and `violatedBy` patterns in changed code.

The build, `review` and the hook all use this, so they cannot disagree. For the hook's sake it imports little.
"""
