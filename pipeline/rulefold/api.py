"""The public Python API. Failures raise RulefoldError; nothing prints, exits or changes the working folder.

As on the command line, the settings are those of the project's root, a path that is passed in is read from the
working folder, and a diagnostic names its file from the root.
"""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import MappingProxyType

from msgspec.structs import replace

from rulefold.base.diagnostics import Diagnostic, RulefoldError
from rulefold.base.settings import FILE_NAME, Settings, with_skills
from rulefold.files.last_build import as_last_built
from rulefold.project.builds import build_project, compile_project
from rulefold.project.checks import check_project
from rulefold.project.root import Workplace
from rulefold.reports.audit.trees import SINGLE_FILE, Tree, audit_trees
from rulefold.selection.defaults import DEFAULT_LIMIT
from rulefold.selection.index import index_text, listings
from rulefold.selection.library import Library
from rulefold.selection.receipt_files import verify_mapping
from rulefold.selection.review.findings import Review
from rulefold.selection.review.run import ChangeRequest, Reviewer
from rulefold.selection.run import PackRequest, run_pack
from rulefold.selection.suggest import suggest

__all__ = ["Diagnostic", "Review", "RulefoldError", "Rules", "audit_text", "build", "check_generated"]

Folder = str | os.PathLike[str] | None
"""None means the folder that the project's settings name."""


def build(skills: Folder = None, out: Folder = None, *, force: bool = False) -> tuple[Diagnostic, ...]:
    """Compile and write, as `rulefold build` does. Returns the warnings and notes."""
    workplace = Workplace.here()
    with _errors_named_from_root(workplace):
        built = build_project(_settings(workplace, skills, out), force)
    return _named_from_root(workplace, built.outcome.diagnostics)


def check_generated(skills: Folder = None, out: Folder = None) -> tuple[Diagnostic, ...]:
    """Each way in which the output differs from what the sources give."""
    workplace = Workplace.here()
    with _errors_named_from_root(workplace):
        checked = check_project(_settings(workplace, skills, out), workplace)
    return _named_from_root(workplace, checked.problems)


def audit_text(old: str, new: str) -> tuple[Diagnostic, ...]:
    """What a rewrite of one Markdown text lost, as errors; and passages too free to compare, as warnings."""
    workplace = Workplace.here()
    with _errors_named_from_root(workplace):
        settings = _settings(workplace)
    findings = audit_trees(Tree("old", {SINGLE_FILE: old.encode()}), Tree("new", {SINGLE_FILE: new.encode()}), settings)
    return tuple(finding.diagnostic() for finding in findings)


class Rules:
    """Handbooks, compiled in memory. No output is written.

    This is rulefold's one constructor that does work: it compiles the sources, and raises RulefoldError when they are
    faulty. So a `Rules` always holds usable rules, and later changes to the sources do not reach it.
    """

    def __init__(self, skills: Folder = None) -> None:
        workplace = Workplace.here()
        with _errors_named_from_root(workplace):
            settings = as_last_built(_settings(workplace, skills))
            self._build = compile_project(settings)
            self._library = Library(self._build.catalog, self._build.files.get)
            self._reviewer = Reviewer.of(self._library, settings)
        self._root = workplace.root

    @property
    def refs(self) -> tuple[str, ...]:
        """Every rule that can be selected, as `skill/rule-id`, in the order of the index."""
        return tuple(str(entry.ref) for entry in self._build.catalog if not entry.disabled)

    @property
    def files(self) -> Mapping[str, bytes]:
        """What a build would write, by path."""
        return MappingProxyType(self._build.files)

    def index(self, *skills: str, files: Sequence[str] = (), sections: Sequence[str] = (), brief: bool = False) -> str:
        """What `rulefold index` prints. With `files`, rules whose `paths` match none of them are left out."""
        # The caller may have moved to another folder, or out of the project, since the rules were compiled.
        workplace = Workplace(Path.cwd(), self._root).in_project(self._root)
        return index_text(listings(self._library, skills, workplace.project_files(files), sections), brief=brief)

    def pack(self, *refs: str, full: bool = False, maybe: Sequence[str] = ()) -> str:
        """What `rulefold pack` prints: these rules and all that they require, and the conditions of `maybe`."""
        doubtful = [maybe] if isinstance(maybe, str) else maybe
        return run_pack(self._library, PackRequest(refs, maybe=doubtful, full=full)).text()

    def review(self, revision: str = "", *, staged: bool = False, diff: str | bytes | None = None) -> Review:
        """What `rulefold review` finds in the project's changes, or in the text of a `diff`."""
        data = diff.encode(errors="replace") if isinstance(diff, str) else diff
        return self._reviewer.review(self._reviewer.read(ChangeRequest(revision, staged, data)))

    def suggest(self, text: str, *, skills: Sequence[str] = (), limit: int = DEFAULT_LIMIT) -> list[str]:
        """The refs of the rules that most likely fit a task, best first."""
        return [found.ref for found in suggest(self._library, text, skills, limit=limit)]

    def verify(self, receipt: Mapping[str, object], *, selection_only: bool = False) -> tuple[Diagnostic, ...]:
        """The receipt's problems; none when it holds."""
        return verify_mapping(self._reviewer, receipt, selection_only)


def _settings(workplace: Workplace, skills: Folder = None, out: Folder = None) -> Settings:
    """The project's settings, with the caller's folders laid over them."""
    settings = workplace.settings()
    if skills is not None:
        settings = with_skills(settings, os.fspath(skills))
    if out is not None:
        settings = replace(settings, out=os.fspath(out))
    return settings


def _named_from_root(workplace: Workplace, diagnostics: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
    """Diagnostics whose files were reached from the working folder, as they would be in the project's root."""
    if workplace.working_folder == workplace.root:
        return tuple(diagnostics)
    renamed = []
    for diagnostic in diagnostics:
        if diagnostic.file == FILE_NAME:  # a complaint about a setting, which names the root's file already
            renamed.append(diagnostic)
        else:
            renamed.append(replace(diagnostic, file=workplace.from_root(diagnostic.file).as_posix()))
    return tuple(renamed)


@contextmanager
def _errors_named_from_root(workplace: Workplace) -> Iterator[None]:
    try:
        yield
    except RulefoldError as error:
        raise RulefoldError(_named_from_root(workplace, error.diagnostics)) from None
