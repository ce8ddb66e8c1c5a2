"""What a reviewer needs to know of a change to the rules, worked out by the compiler and the hook's own matcher."""

import threading
from collections.abc import Collection, Iterable, Mapping
from pathlib import PurePosixPath

from msgspec import Struct

from rulefold.base import limits
from rulefold.base.diagnostics import Diagnostic, Position, Report, RulefoldError
from rulefold.base.settings import Settings
from rulefold.compiler.compile import compile_skills
from rulefold.compiler.parse.skill import parse_skills
from rulefold.files.grouping import group_skills
from rulefold.files.sources import SkillFolder
from rulefold.model.build import Build
from rulefold.model.manifest import OTHER_LAYER, layer_sizes
from rulefold.model.ref import RuleRef
from rulefold.model.skill import Skill
from rulefold.project.registry.client import RULES_FOLDER
from rulefold.project.registry.merging import line_of_marker
from rulefold.reports.audit.findings import Finding
from rulefold.reports.audit.trees import Tree, audit_trees
from rulefold.reports.measure.changes import TokenChange
from rulefold.servers.registry.diffs import diff_file
from rulefold.servers.registry.guard_trials import GuardsByRule, GuardTrial, guard_trials, untried_guards

Files = Mapping[str, bytes]
"""A folder of skills, in memory."""

NOT_AUDITED = "not-audited"
_LOCATION = RULES_FOLDER.removesuffix("/")  # what messages call that folder
_DIFF_BYTES = 4 << 20
_COMPILER_LOCK = threading.Lock()  # the stemmer is not safe between threads, and one build at a time bounds memory


class Evidence(Struct, frozen=True, rename="camel"):
    """What a change would do. It is stored with its proposal."""

    approvable: bool
    diff: str
    diagnostics: tuple[Diagnostic, ...]
    tokens: list[TokenChange]
    losses: list[Finding]
    guards: list[GuardTrial]
    untried_guards: list[RuleRef]


def examine(
    workspace: str, old: Files, new: Files, old_tokens: Mapping[str, int], remarks: Iterable[Diagnostic]
) -> tuple[Evidence, Build | None]:
    """The evidence on a change from `old` to `new`, and the new build if the change can be approved.

    `remarks` are what the history of the rules has to add.
    """
    changed = {path for path in {*old, *new} if old.get(path) != new.get(path)}
    report = Report()
    report.extend(remarks)
    _check_whole(new, report)
    _check_markers(new, changed, report)
    with _COMPILER_LOCK:
        build = _build(workspace, new, changed, report)
        losses = _audit(old, new, report)
        old_guards, new_guards = _guards(workspace, old, changed), _guards(workspace, new, changed)
        trials = guard_trials(old_guards, new_guards)

    new_tokens = tokens_by_layer(build) if build else {}
    evidence = Evidence(
        approvable=not report.failed,
        diff=_diff(old, new, changed),
        diagnostics=report.diagnostics,
        tokens=[TokenChange(layer, old_tokens.get(layer, 0), tokens) for layer, tokens in new_tokens.items()],
        losses=losses,
        guards=trials,
        untried_guards=untried_guards(old_guards, new_guards, trials),
    )
    return evidence, (build if evidence.approvable else None)


def skills_in(workspace: str, files: Files) -> tuple[Skill, ...]:
    """The skills of a published rule set, parsed."""
    if not files:
        return ()
    with _COMPILER_LOCK:
        return parse_skills(group_skills(files, workspace, _LOCATION), Settings().examples, Report())


def tokens_by_layer(build: Build) -> dict[str, int]:
    """The size of each layer that agents read."""
    return {size.layer: size.tokens for size in layer_sizes(build.manifest, build.catalog) if size.layer != OTHER_LAYER}


def _check_whole(files: Files, report: Report) -> None:
    """Every machine must be able to pull and read the files, also one that does not tell upper from lower case."""
    taken = {str(folder).casefold() for path in files for folder in PurePosixPath(path).parents}
    folder_count = len(taken)
    for path in files:
        if path.casefold() in taken:
            message = "another file or folder has this name, in some letter case"
            report.error("bad-name", Position(RULES_FOLDER + path), message)
        taken.add(path.casefold())
    if max(len(files), folder_count) > limits.SOURCE_FILES or sum(map(len, files.values())) > limits.SOURCE_BYTES:
        message = f"the sources would pass {limits.SOURCE_FILES:,} files or folders, or {limits.SOURCE_BYTES:,} bytes"
        report.error("too-large", Position(_LOCATION), message)


def _check_markers(files: Files, changed: Collection[str], report: Report) -> None:
    """The compiler finds markers in rules, but not in a script or a code block."""
    for path in changed:
        if line := line_of_marker(files.get(path)):
            at = Position(RULES_FOLDER + path, line)
            report.error("conflict", at, "the markers of a conflict are still in this file")


def _diff(old: Files, new: Files, changed: Collection[str]) -> str:
    """The diff of each file in turn. One that would take the whole past its limit is only named."""
    parts = []
    room = _DIFF_BYTES
    for path in sorted(changed):
        part = diff_file(RULES_FOLDER + path, old.get(path), new.get(path))
        if len(part.encode()) > room:
            part = f"{RULES_FOLDER}{path}: left out, since the diff would pass {_DIFF_BYTES:,} bytes\n"
        parts.append(part)
        room -= len(part.encode())
    return "".join(parts)


def _build(workspace: str, files: Files, changed: Collection[str], report: Report) -> Build | None:
    """Compile the files. Every error is reported, but only those warnings that are about a changed file."""
    try:
        build = compile_skills(group_skills(files, workspace, _LOCATION), Settings())
    except RulefoldError as error:
        report.extend(error.diagnostics)
        return None
    report.extend(found for found in build.diagnostics if found.file.removeprefix(RULES_FOLDER) in changed)
    return build


def _audit(old: Files, new: Files, report: Report) -> list[Finding]:
    """What the change loses. An audit that cannot run is only a warning."""
    failures = Report()
    with failures.collecting():
        return audit_trees(Tree(_LOCATION, old), Tree(_LOCATION, new), Settings())
    for found in failures.diagnostics:
        message = f"the loss audit could not run: {found.message}"
        report.warning(NOT_AUDITED, Position(found.file, found.line), message)
    return []


def _guards(workspace: str, files: Files, changed: Collection[str]) -> GuardsByRule:
    """The guards of the changed skills, even when the set as a whole does not build."""
    try:
        folders = group_skills(files, workspace, _LOCATION)
    except RulefoldError:
        return {}
    touched = [folder for folder in folders if _holds_any(folder, changed)]
    if not touched:
        return {}
    skills = parse_skills(touched, Settings().examples, Report())
    return {rule.ref: rule.guards for skill in skills for rule in skill.rules if rule.guards}


def _holds_any(folder: SkillFolder, paths: Collection[str]) -> bool:
    return any((RULES_FOLDER + path).startswith(f"{folder.location}/") for path in paths)
