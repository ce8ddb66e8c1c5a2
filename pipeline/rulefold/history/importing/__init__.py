"""From transcripts to the archive: `files` finds them, `lines` reads one, and `keeping` says what stays."""
