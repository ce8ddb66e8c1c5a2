"""The render stage: the model becomes pages."""
