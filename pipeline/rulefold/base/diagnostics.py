"""Problems as data. Text and JSON are views of them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from msgspec import Struct

from rulefold.base.likeness import likeness

Severity = Literal["error", "warning", "note"]

SUGGESTION = "; did you mean"

# How alike two names are, out of 100.
_CLOSE_ENOUGH = 60  # below this, they share little more than their alphabet
_WORDS_LEFT_OUT = 85  # one is the other with words left out, which ranks just below a slip of one letter


class Position(NamedTuple):
    """A place in a file, named as the user would name it."""

    file: str
    line: int = 1


class Diagnostic(Struct, frozen=True):
    """One problem. Its code is stable, and its hint says what to do."""

    code: str
    severity: Severity
    file: str
    line: int
    message: str
    hint: str = ""

    def __str__(self) -> str:
        level = "" if self.severity == "error" else f"[{self.severity}] "
        hint = f"\n  hint: {self.hint}" if self.hint else ""
        return f"{self.file}:{self.line}: {self.code} {level}{self.message}{hint}"


class RulefoldError(Exception):
    """The input or a check failed. Carries everything that the run found."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__("\n".join(map(str, self.diagnostics)))


def failure(code: str, at: Position, message: str, hint: str = "") -> RulefoldError:
    """An exception for a single error."""
    return RulefoldError([Diagnostic(code, "error", *at, message, hint)])


def io_failure(error: OSError) -> RulefoldError:
    """An exception for what the system refused."""
    return failure("io-error", Position(str(error.filename or ".")), error.strerror or str(error))


class Report:
    """Collects diagnostics, so that one run shows all of them."""

    def __init__(self) -> None:
        self._found: list[Diagnostic] = []

    def error(self, code: str, at: Position, message: str, hint: str = "") -> None:
        self._found.append(Diagnostic(code, "error", *at, message, hint))

    def warning(self, code: str, at: Position, message: str, hint: str = "") -> None:
        self._found.append(Diagnostic(code, "warning", *at, message, hint))

    def note(self, code: str, at: Position, message: str, hint: str = "") -> None:
        self._found.append(Diagnostic(code, "note", *at, message, hint))

    def extend(self, diagnostics: Iterable[Diagnostic]) -> None:
        self._found.extend(diagnostics)

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Record a failure of the block and go on with the rest of the input."""
        try:
            yield
        except RulefoldError as error:
            self.extend(error.diagnostics)

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """Each one once, in the order of files and lines."""
        return tuple(sorted(dict.fromkeys(self._found), key=lambda found: (found.file, found.line)))

    @property
    def failed(self) -> bool:
        return any(found.severity == "error" for found in self._found)

    def raise_errors(self) -> None:
        """Stop with all that was found, if any of it is an error."""
        if self.failed:
            raise RulefoldError(self.diagnostics)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """The end of a message that names the closest of `known`. It is empty when none is close.

    Of a name such as `skill/rule-id`, the last part must be close. The skill only breaks a tie: all its rules share
    it, and it may be the very part that the user got wrong.
    """

    def last_part(text: str) -> str:
        return text.lower().rstrip("/").rpartition("/")[2]

    typed = last_part(name)
    typed_words = set(typed.split("-"))
    scores: dict[str, tuple[float, float]] = {}
    for candidate in sorted(known):
        meant = last_part(candidate)
        score = 100 * likeness(typed, meant)
        if typed_words.issubset(meant.split("-")):
            score = max(score, _WORDS_LEFT_OUT)
        if score >= _CLOSE_ENOUGH:
            scores[candidate] = (score, likeness(name.lower(), candidate.lower()))
    if not scores:
        return ""
    closest = max(scores, key=lambda candidate: scores[candidate])
    return f"{SUGGESTION} `{closest}`?"
