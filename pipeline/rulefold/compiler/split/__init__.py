"""One handbook file becomes rule files: in memory for `build`, on disk for `split`."""
