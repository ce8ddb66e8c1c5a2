"""The hook: one engine for Claude Code, Codex and Gemini. It runs on every tool call, so it imports very little."""
