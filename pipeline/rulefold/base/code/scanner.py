"""Look through changed files for the rules that they trigger, and the rules that they break."""

from __future__ import annotations

from rulefold.base.code import syntax
from rulefold.base.code.hits import first_trigger, is_in_its_language, is_violation, new_violations, touches_a_match
from rulefold.base.matching import TEXT_CHARS, path_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import TypedDict

    from rulefold.base.code.hits import CodeCheck, Hit
    from rulefold.base.code.passages import ChangedFile, CodePassage
    from rulefold.base.matching import PathPattern

    class CodeChecks(TypedDict):
        """The patterns that look at the same files."""

        files: list[PathPattern]
        """Empty for all files."""
        checks: list[CodeCheck]


_FEW_CHECKS = 400
_PIECE_CHARS = 5


class CodeScanner:
    """Collects what the patterns find, one file after another."""

    def __init__(self, groups: Sequence[CodeChecks], is_known: Callable[[str], bool] | None = None) -> None:
        self.groups = groups
        self.is_known = is_known
        """Whether a rule has been dealt with, so that only its violations still matter."""
        self.triggered: dict[str, Hit] = {}
        """By rule: its first hit, on an added line if it has one."""
        self.violations: list[Hit] = []
        self.silenced: list[Hit] = []
        self.skipped: dict[str, str] = {}
        """By rule: why one of its patterns could not be tried."""
        self._given_up: set[str] = set()
        self._reported: set[tuple[str, str, int]] = set()

    def looks_at(self, path: str) -> bool:
        return any(_is_for(group, path) for group in self.groups)

    def scan(self, file: ChangedFile) -> None:
        whole, near = _whole_and_near(file)
        for check in self._checks_for(file.path, near):
            self._try(check, file.path, whole, near)

    def needs_all_of(self, file: ChangedFile) -> bool:
        """Whether the lines near the changes are not enough: for a syntax tree, or to confirm a violation."""
        _whole, near = _whole_and_near(file)
        for check in self._checks_for(file.path, near):
            if "ast" in check:
                if is_in_its_language(check, file.path):
                    return True
            elif is_violation(check) and check["regex"] not in self._given_up:
                try:
                    if touches_a_match(check, file.path, _searchable(near)):
                        return True
                except TimeoutError:
                    self._given_up.add(check["regex"])
        return False

    def _checks_for(self, path: str, near: Sequence[CodePassage]) -> Iterator[CodeCheck]:
        checks = [check for group in self.groups if near and _is_for(group, path) for check in group["checks"]]
        return _that_may_match(checks, "".join(part.text for part in near).casefold())

    def _is_settled(self, rule: str) -> bool:
        earlier = self.triggered.get(rule)
        return bool(earlier and not earlier.is_removed) or bool(self.is_known and self.is_known(rule))

    def _try(self, check: CodeCheck, path: str, whole: Sequence[CodePassage], near: Sequence[CodePassage]) -> None:
        rule = check["rule"]
        if check.get("regex") in self._given_up or (not is_violation(check) and self._is_settled(rule)):
            return
        wanted = whole if "ast" in check else near
        passages = _searchable(wanted)
        if len(passages) < len(wanted):
            self.skipped[rule] = f"{path} has more than {TEXT_CHARS:,} characters to search"
        try:
            if not is_violation(check):
                hits = first_trigger(check, path, passages)
            elif "ast" in check or len(_searchable(whole)) < len(whole):
                hits = new_violations(check, path, passages)
            elif touches_a_match(check, path, passages):  # what stands further off may yet excuse it
                hits = new_violations(check, path, whole)
            else:
                return
            for hit in hits:
                self._add(hit)
        except ImportError:
            self.skipped[rule] = syntax.NEEDS_THE_EXTRA
        except TimeoutError:
            self.skipped[rule] = f"it took too long on {path}"
            self._given_up.add(check["regex"])  # or it could take as long on each further file

    def _add(self, hit: Hit) -> None:
        earlier = self.triggered.get(hit.rule)
        if earlier is None or (earlier.is_removed and not hit.is_removed):
            self.triggered[hit.rule] = hit
        place = (hit.rule, hit.file, hit.line)
        if hit.instead and place not in self._reported:
            self._reported.add(place)
            (self.silenced if hit.reason else self.violations).append(hit)


def _whole_and_near(file: ChangedFile) -> tuple[list[CodePassage], list[CodePassage]]:
    """All that is known of a file, and the parts of it that a diff would show. The new version comes first."""
    whole = sorted(file.passages, key=lambda passage: passage.is_old)
    return whole, [part for passage in whole for part in passage.near_changes()]


def _searchable(passages: Sequence[CodePassage]) -> list[CodePassage]:
    return [passage for passage in passages if len(passage.text) <= TEXT_CHARS]


def _is_for(group: CodeChecks, path: str) -> bool:
    return not group["files"] or path_matches(group["files"], path)


def _that_may_match(checks: Sequence[CodeCheck], folded: str) -> Iterator[CodeCheck]:
    """Those whose literals a text holds. For many checks, a set of its short pieces spares most searches of it."""
    pieces = None
    if len(checks) > _FEW_CHECKS:
        pieces = {folded[start : start + _PIECE_CHARS] for start in range(len(folded))}

    def holds_one(literals: Sequence[str]) -> bool:
        for literal in literals:
            is_ruled_out = pieces is not None and len(literal) >= _PIECE_CHARS and literal[-_PIECE_CHARS:] not in pieces
            if not is_ruled_out and literal in folded:
                return True
        return False

    return (check for check in checks if all(map(holds_one, check.get("needs", ()))))
