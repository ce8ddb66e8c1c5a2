"""A project's topics: their files, and the lists by which agents find them."""
