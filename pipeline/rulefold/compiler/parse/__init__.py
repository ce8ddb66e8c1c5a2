"""The parse stage: the files of a skill become the model."""
