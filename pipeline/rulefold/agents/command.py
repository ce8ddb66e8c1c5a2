"""The user's own agent, reached through any command. rulefold calls no model by itself."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from rulefold.base.diagnostics import Position, failure
from rulefold.base.text import one_line
from rulefold.files.writer import write_files

TIMEOUT_SECONDS = 600
AGENT_FAILED = "agent-failed"
_FLAG = Position("--agent-command")
_SHOWN_BYTES = 200


@dataclass(frozen=True)
class AgentCommand:
    """A command line that reads a prompt on standard input, and prints an agent's reply."""

    line: str
    working_folder: Path
    """Where the user typed it."""
    timeout_seconds: float = TIMEOUT_SECONDS

    def ask(self, prompt: str, files: Mapping[str, bytes] | None = None) -> bytes:
        """The reply. The command runs in a new folder that holds only these files, and so away from the project."""
        with tempfile.TemporaryDirectory() as folder:
            write_files(Path(folder), files or {})
            with subprocess.Popen(
                self.words(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=folder, start_new_session=True
            ) as process:
                try:
                    reply, _ = process.communicate(prompt.encode(), self.timeout_seconds)
                except subprocess.TimeoutExpired:
                    message = f"there was no answer after {self.timeout_seconds:g} seconds"
                    raise failure(AGENT_FAILED, _FLAG, message) from None
                finally:
                    if process.returncode is None:
                        _end_with_children(process)
        if process.returncode:
            printed = one_line(reply[:_SHOWN_BYTES].decode(errors="replace"))
            message = f"the command ended with status {process.returncode}"
            raise failure(AGENT_FAILED, _FLAG, f"{message}: {printed}" if printed else message)
        return reply

    def words(self) -> list[str]:
        """The program and its arguments. It runs in another folder, so the files that it names are made absolute."""
        words = []
        for word in self._split():
            path = self.working_folder / word
            # A word without a dot may be a program on the PATH or a subcommand, even if a file has that name.
            is_a_file = "." in word and os.path.isfile(path)
            words.append(str(path.absolute()) if is_a_file else word)
        return words

    def _split(self) -> list[str]:
        try:
            words = shlex.split(self.line)
        except ValueError as error:
            raise failure("bad-value", _FLAG, f"the command cannot be read: {error}") from None
        if not words:
            raise failure("bad-value", _FLAG, "the command is empty")
        return words


def _end_with_children(process: "subprocess.Popen[bytes]") -> None:
    """The command may be a script around the agent, which would go on spending."""
    if sys.platform == "win32":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGKILL)
