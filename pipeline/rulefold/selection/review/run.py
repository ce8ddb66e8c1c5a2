"""`review` from start to end, as the command, the MCP tool, the Stop gate and the Python API run it."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from rulefold.base import limits
from rulefold.base.code.passages import ChangedFile
from rulefold.base.code.scanner import CodeScanner
from rulefold.base.code.syntax import language_of
from rulefold.base.diagnostics import Diagnostic, failure
from rulefold.base.globs import compiled_all
from rulefold.base.matching import path_matches
from rulefold.base.settings import Settings
from rulefold.compiler.code_checks import code_checks
from rulefold.files.diffs import parse_diff
from rulefold.files.git_changes import GitChanges
from rulefold.selection.library import ARGUMENTS, Library
from rulefold.selection.review.findings import Review, review_files
from rulefold.selection.review.ignored import ignored_globs

if TYPE_CHECKING:
    from rulefold.base.matching import PathPattern

_RECEIPT_OPENING = re.compile(rb'\W*format":\s*2\W*base":\s*"\w+\W*change":\s*"sha256:')
_RECEIPT_OPENING_BYTES = 300


class ChangeRequest(Struct, frozen=True):
    """Which change is meant. By default, it is all that the working tree has changed since the last commit."""

    revision: str = ""
    """Where the change starts, or a range such as `main...HEAD`."""
    staged: bool = False
    diff: bytes | None = None
    diff_name: str = "diff"

    @property
    def is_range(self) -> bool:
        return ".." in self.revision

    @property
    def is_working_tree(self) -> bool:
        """Only such a change can have a receipt."""
        return self.diff is None and not self.staged and not self.is_range

    @property
    def contradiction(self) -> str:
        """Why it names no one change. It is empty when it does."""
        if self.diff is not None and (self.revision or self.staged):
            return "a diff is the whole change: it takes no revision, and is not staged"
        if self.staged and self.is_range:
            return "staged changes are compared with one revision, not with a range"
        return ""


@dataclass(frozen=True)
class CodeChange:
    """The files of a change that rules look at."""

    files: Sequence[ChangedFile]
    base: str = ""
    """The commit that the working tree was compared with. Any other kind of change has none."""
    warnings: Sequence[Diagnostic] = ()


@dataclass(frozen=True)
class Reviewer:
    """Reviews the changes of one project."""

    library: Library
    root: Path
    ignored: Sequence["PathPattern"]

    @classmethod
    def of(cls, library: Library, settings: Settings) -> "Reviewer":
        root = settings.in_root(".").resolve()
        ignored = compiled_all(ignored_globs(settings, root))
        return cls(library, root, ignored)

    @cached_property
    def git(self) -> GitChanges:
        return GitChanges(self.root, lambda file: self._is_searched(file.path) and self._scanner.needs_all_of(file))

    def read(self, request: ChangeRequest, receipts: Sequence[str] = ()) -> CodeChange:
        """`receipts` are files that are no part of the change, by paths that work from this process."""
        if request.contradiction:
            raise failure("bad-value", ARGUMENTS, request.contradiction)
        if request.diff is not None:
            return self._kept(self._named_from_root(parse_diff(request.diff, request.diff_name)))
        if request.is_range:
            return self._kept(self.git.in_range(request.revision))
        base = self.git.base_of(request.revision or "HEAD")
        return self._kept(self.git.staged(base)) if request.staged else self.working_tree_since(base, receipts)

    def working_tree_since(self, base: str, receipts: Sequence[str] = ()) -> CodeChange:
        tree = self.git.in_working_tree(base, self._is_searched)
        named = {Path(os.path.relpath(os.path.realpath(receipt), self.root)).as_posix() for receipt in receipts}
        files = [file for file in tree.files if file.path not in named and not self._is_a_receipt(file.path)]
        message = f"this file passes {limits.FILE_BYTES:,} bytes, and was not searched"
        warnings = [Diagnostic("too-large", "note", path, 1, message) for path in tree.oversized]
        change = self._kept(files)
        return replace(change, base=base, warnings=[*change.warnings, *warnings])

    def review(self, change: CodeChange, skills: Sequence[str] = ()) -> Review:
        """By the rules of the named skills, or of all."""
        catalog = self.library.catalog
        names = list(dict.fromkeys(self.library.skill(name).name for name in skills))
        checks = code_checks(catalog, names) if names else self._scanner.groups
        found = review_files(catalog, change.files, names or list(catalog.skills), CodeScanner(checks))
        return replace(found, diagnostics=(*found.diagnostics, *change.warnings))

    @cached_property
    def _scanner(self) -> CodeScanner:
        """It says which files matter, and how much of them. Each review has a scanner of its own."""
        return CodeScanner(code_checks(self.library.catalog, self.library.catalog.skills))

    def _is_searched(self, path: str) -> bool:
        return self._scanner.looks_at(path) and not self._is_ignored(path)

    def _kept(self, files: Sequence[ChangedFile]) -> CodeChange:
        message = "git takes this file for binary, as it does one in UTF-16 or past 8 MiB, so it was not searched"
        notes = [
            Diagnostic("skipped-file", "note", file.path, 1, message)
            for file in files
            if file.is_binary and not file.is_deleted and language_of(file.path) and self._is_searched(file.path)
        ]
        return CodeChange([file for file in files if not self._is_ignored(file.path)], warnings=notes)

    def _is_ignored(self, path: str) -> bool:
        return path_matches(self.ignored, path)

    def _is_a_receipt(self, path: str) -> bool:
        """One receipt must not make another stale, as an auditor's would the author's."""
        file = self.root / path
        if file.suffix != ".json" or not file.is_file():
            return False
        with file.open("rb") as opened:
            return bool(_RECEIPT_OPENING.match(opened.read(_RECEIPT_OPENING_BYTES)))

    def _named_from_root(self, files: Sequence[ChangedFile]) -> list[ChangedFile]:
        """Git names files from the top of the repository, which may lie above the project's root."""
        prefix = self.git.prefix()
        return [file.below(prefix) for file in files]
