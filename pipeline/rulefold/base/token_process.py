"""Counting tokens in a second process. Loading the tokenizer holds the GIL, so only this lets other work go on."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rulefold.base.diagnostics import Position, failure
from rulefold.base.tokens import tokens_in


@contextmanager
def counting_aside() -> Iterator[Callable[[str], int]]:
    """A function that counts a text's tokens. The tokenizer starts loading now, and the first call waits for it."""
    command = [sys.executable, "-P", "-m", __name__]  # -P: no module comes from the project that we stand in
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def count(text: str) -> int:
            assert process.stdin
            assert process.stdout
            print(json.dumps(text), file=process.stdin, flush=True)
            answer = process.stdout.readline()
            if not answer:
                raise failure("io-error", Position("."), "the process that counts tokens has ended")
            return int(answer)

        try:
            yield count
        finally:
            process.kill()


def _serve() -> None:
    """Answer each line, a text as JSON, with its count."""
    tokens_in("")
    for line in sys.stdin:
        print(tokens_in(json.loads(line)), flush=True)


if __name__ == "__main__":
    _serve()
