"""How each client writes its transcripts. None documents that, so `make clients` holds it against the real ones."""

from rulefold.model.agents.transcripts.claude import ClaudeReader
from rulefold.model.agents.transcripts.codex import CodexReader
from rulefold.model.agents.transcripts.gemini import GeminiReader
from rulefold.model.transcript import TranscriptReader

READERS: dict[str, type[TranscriptReader]] = {"claude": ClaudeReader, "codex": CodexReader, "gemini": GeminiReader}
