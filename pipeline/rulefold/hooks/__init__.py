"""The hook: one engine for every client. It runs on each tool call, so it imports very little."""
