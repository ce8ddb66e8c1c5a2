"""Reading Markdown and its frontmatter, and telling a rule's examples from its prose."""
