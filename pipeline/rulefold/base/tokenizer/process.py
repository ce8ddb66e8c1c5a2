"""Counting tokens in a second process. Loading the tokenizer holds the GIL, so only this lets other work go on."""

import marshal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from threading import Lock
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from subprocess import Popen

READY = b"the tokenizer is ready\n"
"""What the process says before its first answer. Python's start-up may have printed anything until then."""


class TokenProcess:
    """A process that is started only once somebody expects to need it."""

    def __init__(self) -> None:
        self._process: Popen[bytes] | None = None
        self._is_ready = False
        self._one_at_a_time = Lock()

    def start(self) -> None:
        from subprocess import DEVNULL, PIPE, Popen

        command = [sys.executable, "-P", "-m", __package__]  # -P: no module comes from the project that we stand in
        if not self._process:
            with self._one_at_a_time, suppress(OSError):
                self._process = self._process or Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)

    def count(self, texts: Sequence[str]) -> list[int] | None:
        """One count for each text, or None when the process is not running. The first call waits for it to load."""
        with self._one_at_a_time, suppress(OSError, EOFError):
            if self._process and self._process.stdin and self._process.stdout:
                self._is_ready = self._is_ready or READY in self._process.stdout  # which reads up to that line
                marshal.dump(list(texts), self._process.stdin)
                self._process.stdin.flush()
                counts: list[int] = marshal.load(self._process.stdout)
                return counts
        return None

    def dismiss(self) -> None:
        """End the process without waiting for it. This also ends a count that a thread is waiting for."""
        if self._process:
            self._process.kill()

    def stop(self) -> None:
        self.dismiss()
        if self._process:
            with self._one_at_a_time, suppress(OSError), self._process:
                self._process = None


current: ContextVar[TokenProcess | None] = ContextVar("token process", default=None)


@contextmanager
def allowing_a_second_process() -> Iterator[None]:
    """Around one run of the `rulefold` program. A program that only imports rulefold gets no child of ours."""
    process = TokenProcess()
    token = current.set(process)
    try:
        yield
    finally:
        current.reset(token)
        process.stop()
