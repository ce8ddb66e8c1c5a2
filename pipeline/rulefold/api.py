"""The public Python API. Failures raise RulefoldError; nothing prints or exits."""

import json
import os
from collections.abc import Mapping, Sequence
from types import MappingProxyType

from msgspec.structs import replace

from rulefold.base.diagnostics import Diagnostic, RulefoldError
from rulefold.base.settings import Settings
from rulefold.files.outputs import as_last_built
from rulefold.project.builds import build_project, compile_project
from rulefold.project.checks import check_project
from rulefold.project.root import Workplace
from rulefold.reports.audit.trees import Tree, audit_trees
from rulefold.selection.index import index_text, listings
from rulefold.selection.library import Library
from rulefold.selection.pack import pack
from rulefold.selection.receipts import parse_receipt
from rulefold.selection.suggest import suggest
from rulefold.selection.verify import verify

__all__ = ["Diagnostic", "RulefoldError", "Rules", "audit_text", "build", "check_generated"]

Folder = str | os.PathLike[str] | None


def build(skills: Folder = None, out: Folder = None, *, force: bool = False) -> tuple[Diagnostic, ...]:
    """Compile and write, as `rulefold build` does. Returns the warnings and notes."""
    return build_project(_settings(skills, out), force).outcome.diagnostics


def check_generated(skills: Folder = None, out: Folder = None) -> tuple[Diagnostic, ...]:
    """Each way in which the output differs from what the sources give."""
    return check_project(_settings(skills, out)).problems


def audit_text(old: str, new: str) -> tuple[Diagnostic, ...]:
    """What a rewrite of one Markdown text lost, as errors; and passages too free to compare, as warnings."""
    found = audit_trees(
        Tree("old", {"": old.encode()}),
        Tree("new", {"": new.encode()}),
        Workplace.here().settings_from_working_folder(),
    )
    return tuple(finding.diagnostic() for finding in found)


class Rules:
    """Handbooks, compiled in memory. No output is written."""

    def __init__(self, skills: Folder = None) -> None:
        self._build = compile_project(as_last_built(_settings(skills, None)))
        self._library = Library(self._build.catalog, self._build.files.get)

    @property
    def refs(self) -> tuple[str, ...]:
        return tuple(self._build.catalog.rules)

    @property
    def files(self) -> Mapping[str, bytes]:
        """What a build would write, by path."""
        return MappingProxyType(self._build.files)

    def index(self, *skills: str, files: Sequence[str] = (), sections: Sequence[str] = ()) -> str:
        return index_text(listings(self._library, skills, files, sections))

    def pack(self, *refs: str, full: bool = False) -> str:
        return pack(self._library, refs, full=full).text()

    def suggest(self, text: str, *, skills: Sequence[str] = (), limit: int = 10) -> list[str]:
        """Refs, best first."""
        return [found.ref for found in suggest(self._library, text, skills, limit=limit)]

    def verify(self, receipt: Mapping[str, object], *, selection_only: bool = False) -> tuple[Diagnostic, ...]:
        """The receipt's problems; none when it holds."""
        return verify(self._library, parse_receipt(json.dumps(dict(receipt)).encode(), "receipt"), selection_only)


def _settings(skills: Folder, out: Folder) -> Settings:
    given = {name: os.fspath(folder) for name, folder in (("skills", skills), ("out", out)) if folder is not None}
    return replace(Workplace.here().settings_from_working_folder(), **given)
