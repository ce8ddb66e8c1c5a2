"""What each coding agent loads from a project, and when."""
