"""What the rules' patterns make of archived edits."""

from collections.abc import Container, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from rulefold.base.code.hits import is_violation
from rulefold.base.code.passages import ChangedFile, between
from rulefold.base.code.scanner import CodeScanner
from rulefold.base.globs import compiled_all
from rulefold.base.matching import path_matches
from rulefold.compiler.code_checks import code_checks
from rulefold.history.steps import CUT, REDACTED, ArchivedStep
from rulefold.model.catalog import Catalog

if TYPE_CHECKING:
    from rulefold.base.code.scanner import CodeChecks


class EditFindings(NamedTuple):
    """Rules, by their refs."""

    triggered: set[str]
    broken: set[str]


class EditChecker:
    """The patterns of a project's rules. It sees only the text that an edit gave, and not the file around that."""

    def __init__(self, catalog: Catalog, ignored: Sequence[str]) -> None:
        self._groups = code_checks(catalog, catalog.skills)
        self._ignored = compiled_all(ignored)

    def judge(self, edit: ArchivedStep, rules: Container[str]) -> dict[str, bool]:
        """Whether an edit keeps to each of these rules whose `violatedBy` looks at its file."""
        groups: list[CodeChecks] = []
        for group in self._groups if self._looks_at(edit) else ():
            checks = [check for check in group["checks"] if is_violation(check) and check["rule"] in rules]
            if checks and (not group["files"] or path_matches(group["files"], edit.file)):
                groups.append({"files": [], "checks": checks})
        if not groups:
            return {}
        scanner = CodeScanner(groups)
        scanner.scan(_as_changed(edit))
        tried = {check["rule"] for group in groups for check in group["checks"]} - set(scanner.skipped)
        if REDACTED in edit.text or edit.text.endswith(CUT):  # what is gone may have been the violation
            tried = set()
        return dict.fromkeys(tried, True) | {hit.rule: False for hit in scanner.violations}

    def findings(self, edits: Iterable[ArchivedStep]) -> EditFindings:
        scanner = CodeScanner(self._groups)
        for edit in edits:
            if self._looks_at(edit):
                scanner.scan(_as_changed(edit))
        return EditFindings(set(scanner.triggered), {hit.rule for hit in scanner.violations})

    def _looks_at(self, edit: ArchivedStep) -> bool:
        return bool(edit.file and edit.text) and not path_matches(self._ignored, edit.file)


def _as_changed(edit: ArchivedStep) -> ChangedFile:
    return ChangedFile(path=edit.file, passages=between(edit.old, edit.text))
