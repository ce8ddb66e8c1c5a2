"""Problems as data. Text and JSON are views of them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from msgspec import Struct

Severity = Literal["error", "warning", "note"]

_CLOSE_ENOUGH = 60  # of 100; below this, two names share little more than their alphabet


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
    """The end of a message that names the closest of `known`. It is empty when none is close."""
    from rapidfuzz import fuzz, process

    closest = process.extractOne(
        name, sorted(known), scorer=fuzz.ratio, processor=str.lower, score_cutoff=_CLOSE_ENOUGH
    )
    return f"; did you mean `{closest[0]}`?" if closest else ""
