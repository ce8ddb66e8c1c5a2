"""`rulefold measure --against`: how the tokens have changed since a git revision, for a pull request."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from rulefold.base.diagnostics import Report, RulefoldError
from rulefold.base.settings import FILE_NAME, Settings, parse_settings
from rulefold.compiler.compile import compile_skills
from rulefold.compiler.packages.naming import named_apart
from rulefold.files.git import tree_at
from rulefold.files.grouping import group_skills
from rulefold.files.last_build import as_last_built
from rulefold.files.sources import SkillFolder
from rulefold.model.build import Build
from rulefold.model.layout import LOCK_FILE
from rulefold.model.manifest import OTHER_LAYER
from rulefold.project.builds import compile_project
from rulefold.project.past_packages import packages_at
from rulefold.project.sources import has_upstream
from rulefold.project.upstream.copies import copy_folder
from rulefold.project.upstream.lock import load_lock
from rulefold.reports.measure.files import table_cell
from rulefold.reports.measure.report import measure

_RULES_SHOWN = 20


class TokenChange(Struct, frozen=True):
    """The tokens of a layer, a task or a rule, then and now. What does not exist has 0."""

    name: str
    before: float
    after: float


@dataclass(frozen=True)
class _TokenSizes:
    """The figures of one build that are compared, by name."""

    totals: dict[str, float] = field(default_factory=dict)
    rules: dict[str, float] = field(default_factory=dict)


def changes_since(revision: str, settings: Settings, scenario_paths: Sequence[Path] = ()) -> list[TokenChange]:
    """Every layer and summary figure, and then the rules whose page changed most.

    Both sides are compiled in memory, with today's settings and each side's own overrides.
    """
    settings = as_last_built(settings)
    new_build = compile_project(settings)
    old_build = _build_at(revision, settings)
    before = _TokenSizes()
    if old_build:
        before = _sizes(old_build, _without_later_audit_skill(settings, old_build), scenario_paths)
    after = _sizes(new_build, settings, scenario_paths)

    totals = [
        TokenChange(name, before.totals.get(name, 0), after.totals.get(name, 0))
        for name in after.totals | before.totals
    ]
    rules = [
        TokenChange(ref, before.rules.get(ref, 0), after.rules.get(ref, 0))
        for ref in before.rules | after.rules
        if before.rules.get(ref) != after.rules.get(ref)
    ]
    rules.sort(key=lambda change: abs(change.after - change.before), reverse=True)
    return totals + rules[:_RULES_SHOWN]


def changes_table(changes: Iterable[TokenChange], revision: str) -> str:
    """The changes as a Markdown table."""
    lines = [f"| Tokens | {table_cell(revision)} | Now | Change |", "|---|--:|--:|--:|"]
    for change in changes:
        difference = change.after - change.before
        lines.append(f"| {table_cell(change.name)} | {change.before:,.0f} | {change.after:,.0f} | {difference:+,.0f} |")
    return "\n".join(lines)


def _build_at(revision: str, settings: Settings) -> Build | None:
    """What the sources gave at a revision. None when there were no sources yet."""
    sources = _own_skills_at(revision, Path(settings.skills))
    if has_upstream(settings):
        sources += _upstream_skills_at(revision)
    packages = packages_at(revision) if settings.packages else {}
    for package, own in packages.items():
        of_package = _own_skills_at(revision, own.in_root(own.skills))
        sources += [dataclasses.replace(folder, package=package) for folder in of_package]
    if not sources:
        return None
    if settings.packages:
        settings = replace(settings, found_packages=packages)
    # Today's overrides may name rules that did not exist yet.
    overrides = _overrides_at(revision)
    return compile_skills(named_apart(sources), replace(settings, overrides=overrides))


def _overrides_at(revision: str) -> dict[str, dict[str, Any]]:
    try:
        return parse_settings(tree_at(revision, Path(FILE_NAME)).get("")).overrides
    except RulefoldError:  # the settings were faulty then, or the sources lie in a repository of their own
        return {}


def _own_skills_at(revision: str, folder: Path) -> list[SkillFolder]:
    try:
        return group_skills(tree_at(revision, folder), folder.resolve().name, f"{revision}:{folder}")
    except RulefoldError as error:
        if all(diagnostic.code == "no-sources" for diagnostic in error.diagnostics):
            return []
        raise


def _upstream_skills_at(revision: str) -> Iterator[SkillFolder]:
    lock = load_lock(tree_at(revision, Path(LOCK_FILE)).get(""))
    for name, locked in lock.skills():
        if files := tree_at(revision, Path(copy_folder(name))):
            yield SkillFolder(name, f"{revision}:{copy_folder(name)}", files, upstream=locked.upstream_of(name))


def _without_later_audit_skill(settings: Settings, old_build: Build) -> Settings:
    """Today's settings may name an audit skill that did not exist yet."""
    audit_skill = settings.measure.audit_skill
    if audit_skill and audit_skill not in old_build.catalog.skills:
        return replace(settings, measure=replace(settings.measure, audit_skill=""))
    return settings


def _sizes(build: Build, settings: Settings, scenario_paths: Sequence[Path]) -> _TokenSizes:
    # Today's scenarios may name rules that an old build lacks. Those are left out of its figures, and not reported.
    figures = measure(build, settings, scenario_paths, Report())
    totals: dict[str, float] = {size.layer: size.tokens for size in figures.layers if size.layer != OTHER_LAYER}
    if figures.summary:
        totals["median task"] = figures.summary.median_tokens
        totals["largest task"] = figures.summary.largest_tokens
    return _TokenSizes(totals, rules={entry.ref: build.tokens(entry.page()) for entry in build.catalog})
