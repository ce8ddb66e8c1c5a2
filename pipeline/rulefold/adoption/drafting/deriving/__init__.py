"""Draft with no model, from what a rule's own text and examples hold."""
