"""Hold a change against the rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rulefold.base.code.hits import Hit
from rulefold.base.code.passages import ChangedFile
from rulefold.base.code.scanner import CodeScanner
from rulefold.base.diagnostics import Diagnostic
from rulefold.base.globs import matches
from rulefold.model import layout
from rulefold.model.catalog import Catalog, Entry
from rulefold.model.graph import RuleGraph
from rulefold.model.ref import RuleRef


@dataclass(frozen=True)
class TriggeredRule:
    """A rule that applies to a change, with the first line that calls for it."""

    ref: str
    file: str
    line: int
    why: str
    is_only_required: bool = False
    """Whether it is here only because a triggered rule requires it."""


@dataclass(frozen=True)
class Violation:
    """A changed line that breaks a rule."""

    ref: str
    file: str
    line: int
    message: str
    """What to do instead."""
    found: str
    """The start of the code that matched."""
    reason: str = ""
    """Of a silenced violation: what its comment says."""


@dataclass(frozen=True)
class Review:
    """What `review` found in a change."""

    rules: tuple[TriggeredRule, ...]
    """In the order of the index, and with the rules that they require."""
    violations: tuple[Violation, ...]
    silenced: tuple[Violation, ...]
    on_completion: tuple[str, ...]
    """The refs of the rules that apply to every task of the skills that the change concerns."""
    diagnostics: tuple[Diagnostic, ...]
    """Warnings of what could not be checked."""


def review_files(catalog: Catalog, files: Sequence[ChangedFile], skills: Sequence[str], scanner: CodeScanner) -> Review:
    """What the rules of these skills make of some changed files. The scanner is new, and has their patterns."""
    for file in files:
        scanner.scan(file)

    entries = [entry for name in skills for entry in catalog.skills[name].enabled_rules()]
    direct = {rule.ref: rule for rule in _triggered_by_paths(entries, files)}
    for ref, hit in scanner.triggered.items():
        why = f"{'removes' if hit.is_removed else 'adds'} `{hit.excerpt}`"
        direct[ref] = TriggeredRule(str(ref), hit.file, hit.line, why)

    concerned = [
        name
        for name in catalog.offered_skills()
        if name in skills and any(matches(catalog.skills[name].paths, file.path) for file in files)
    ]
    selection = RuleGraph(catalog).select(map(RuleRef, direct), concerned)
    rules, on_completion = [], []
    for ref in selection.rules:
        origin: str = ref
        while origin not in direct and isinstance(selection.causes[origin], RuleRef):
            origin = selection.causes[origin]
        if ref in direct:
            rules.append(direct[ref])
        elif origin in direct:
            why = f"required by {selection.causes[ref]}"
            rules.append(replace(direct[origin], ref=str(ref), why=why, is_only_required=True))
        else:
            on_completion.append(str(ref))

    return Review(
        rules=tuple(rules),
        violations=_violations(scanner.violations),
        silenced=_violations(scanner.silenced),
        on_completion=tuple(on_completion),
        diagnostics=tuple(_skipped(RuleRef(ref), why) for ref, why in scanner.skipped.items()),
    )


def _triggered_by_paths(entries: Sequence[Entry], files: Sequence[ChangedFile]) -> Iterator[TriggeredRule]:
    """Where a rule has `whenCode` too, its paths only say which files the patterns look at."""
    for entry in entries:
        if not entry.paths or entry.when_code:
            continue
        file = next((file for file in files if matches(entry.paths, file.path)), None)
        if file:
            lines = [passage.numbers[index] for passage in file.passages for index in passage.changed[:1]]
            yield TriggeredRule(str(entry.ref), file.path, min(lines, default=1), "the file is in its `paths`")


def _violations(hits: Sequence[Hit]) -> tuple[Violation, ...]:
    return tuple(
        Violation(str(hit.rule), hit.file, hit.line, hit.advice, hit.excerpt, hit.reason or "")
        for hit in sorted(hits, key=lambda hit: (hit.file, hit.line))
    )


def _skipped(ref: RuleRef, why: str) -> Diagnostic:
    file = layout.in_skill(ref.skill, layout.ROUTING)
    return Diagnostic("skipped-pattern", "warning", file, 1, f"a pattern of `{ref}` was skipped: {why}")
