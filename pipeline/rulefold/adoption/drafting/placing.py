"""Put drafted keys into rule files and overrides in memory, and prove that the project still builds the same rules."""

import os
import stat
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rulefold.adoption.drafting.drafts import SkillDraft
from rulefold.adoption.drafting.overrides_file import with_added_overrides
from rulefold.adoption.drafting.sources import DraftSources
from rulefold.base.diagnostics import Diagnostic, Position, RulefoldError, failure
from rulefold.base.settings import FILE_NAME
from rulefold.files.changes import Change
from rulefold.files.git import ignored_paths
from rulefold.markdown.frontmatter import with_added_fields
from rulefold.model.build import Build
from rulefold.model.ref import RuleRef
from rulefold.model.rule import Rule
from rulefold.model.skill import Skill

_BAD_DRAFT = "bad-draft"


@dataclass
class PlacedDraft:
    """The files that a draft changes."""

    changes: list[Change] = field(default_factory=list)
    file_of: dict[RuleRef, str] = field(default_factory=dict)
    """Where each rule's keys go, from the project's root."""


def place_draft(draft: SkillDraft, skill: Skill, sources: DraftSources, build: Build) -> PlacedDraft:
    """What has no place is withdrawn from the draft. Raises RulefoldError if the result would not build."""
    placed = PlacedDraft()
    edited: dict[str, bytes] = {}
    overrides: dict[str, dict[str, Any]] = {}
    why_no_overrides = _why_no_overrides(skill)
    files = Counter(os.path.realpath(rule.fields.at.file) for rule in build.rules.values())
    for ref, values in draft.rules():
        rule = build.rules[ref]
        is_shared = files[os.path.realpath(rule.fields.at.file)] > 1  # by a handbook's rules, or through a symlink
        path = "" if is_shared else _editable_file(rule, skill)
        content = with_added_fields(skill.files[rule.body.path], values) if path else None
        if content:
            edited[rule.body.path] = content
            placed.changes.append(Change(path, skill.files[rule.body.path], content))
            placed.file_of[ref] = path
        elif why_no_overrides:
            draft.withdraw(ref, f"it needs an override, and {why_no_overrides}")
        else:
            overrides[ref] = values
            placed.file_of[ref] = FILE_NAME

    settings_file = sources.settings_file
    if overrides:
        settings_file = with_added_overrides(settings_file, overrides)
        placed.changes.append(Change(FILE_NAME, sources.settings_file, settings_file))
    folders = [
        replace(folder, files={**folder.files, **edited}) if folder.location == skill.location else folder
        for folder in sources.folders
    ]
    if placed.changes:
        _prove(build, DraftSources(settings_file, folders), skill)
    return placed


def _editable_file(rule: Rule, skill: Skill) -> str:
    """The rule's own file from the project's root. It is empty if there is none, or it is not ours to change."""
    file = Path(os.path.abspath(Path(skill.location, rule.body.path)))
    is_split_from_a_handbook = rule.fields.at.file != Path(skill.location, rule.body.path).as_posix()
    if skill.upstream or is_split_from_a_handbook or rule.body.path not in skill.files:
        return ""
    if not file.is_relative_to(Path.cwd()) or not _can_be_replaced(file):
        return ""
    return file.relative_to(Path.cwd()).as_posix()


def _can_be_replaced(file: Path) -> bool:
    """A file that is reached through a link may be another project's too."""
    if file.resolve() != file or not file.is_file() or file.stat().st_nlink > 1:
        return False
    return all(path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK) for path in (file, file.parent))


def _why_no_overrides(skill: Skill) -> str:
    file = Path(FILE_NAME).absolute()
    if os.path.lexists(file) and not _can_be_replaced(file):
        return f"{FILE_NAME} is read-only or a link"
    if not skill.upstream and ignored_paths(Path(), [skill.location]):
        return "git ignores the skill, so the override would stop a teammate's build"
    return ""


def _prove(before: Build, drafted: DraftSources, skill: Skill) -> None:
    at = Position(skill.location)
    try:
        after = drafted.compile()
    except RulefoldError as error:
        refusal = Diagnostic(
            _BAD_DRAFT, "error", *at, "the project would not build with the draft; nothing was written"
        )
        raise RulefoldError([*error.diagnostics, refusal]) from None
    if _outline(after) != _outline(before):
        raise failure(_BAD_DRAFT, at, "the draft would change which rules there are; nothing was written")


def _outline(build: Build) -> list[tuple[object, ...]]:
    """What no draft may change."""
    return [(ref, rule.title, rule.impact, rule.body.lines, rule.delivery.load) for ref, rule in build.rules.items()]
