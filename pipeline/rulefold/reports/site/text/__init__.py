"""An author's Markdown as HTML. Every element in the result is ours: the author's own HTML never passes through."""
