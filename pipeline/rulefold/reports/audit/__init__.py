"""What a rewrite lost: old and new sentences are aligned, and each pair is compared by its cue words."""
