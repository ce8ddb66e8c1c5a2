"""A static site about a build. It opens from disk, and asks the network for nothing."""
