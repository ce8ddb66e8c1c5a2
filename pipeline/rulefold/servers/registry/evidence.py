"""What a reviewer needs to know of a change to the rules, worked out by the compiler and the hook's own matcher."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from msgspec import Struct

from rulefold.base.diagnostics import Diagnostic, Position, Report
from rulefold.base.settings import Settings
from rulefold.compiler.check.delivery import try_guard
from rulefold.compiler.compile import compile_skills
from rulefold.compiler.parse.skill import parse_skills
from rulefold.files.sources import SkillFolder, group_skills
from rulefold.model.build import Build
from rulefold.model.delivery import Guard
from rulefold.model.manifest import layer_sizes
from rulefold.reports.audit.findings import Finding
from rulefold.reports.audit.trees import Tree, audit_trees
from rulefold.reports.measure.changes import TokenChange
from rulefold.servers.registry.documents import diff

Files = Mapping[str, bytes]
_COMPILER = threading.Lock()  # the stemmer is not safe between threads, and one build at a time bounds memory


class GuardTrial(Struct, frozen=True):
    rule: str
    example: str
    before: str
    """deny, remind, passes or takes too long."""
    after: str


class Evidence(Struct, frozen=True):
    approvable: bool
    diff: str
    diagnostics: tuple[Diagnostic, ...]
    tokens: list[TokenChange]
    losses: list[Finding]
    guards: list[GuardTrial]


def examine(workspace: str, old: Files, new: Files, old_layers: Mapping[str, int]) -> tuple[Evidence, Build | None]:
    changed = sorted(path for path in {*old, *new} if old.get(path) != new.get(path))
    report, audit_errors, build, losses = Report(), Report(), None, []
    _check_paths(new, report)
    with _COMPILER:
        with report.collecting():
            build = compile_skills(group_skills(new, workspace, "skills"), Settings())
            report.extend(found for found in build.diagnostics if found.file.removeprefix("skills/") in changed)
        with audit_errors.collecting():
            losses = audit_trees(Tree("skills", old), Tree("skills", new), Settings())
        guards = list(_trials(*(_guards(workspace, files, changed) for files in (old, new))))
    for found in audit_errors.diagnostics:
        report.warning(
            "not-audited", Position(found.file, found.line), f"the loss audit could not run: {found.message}"
        )
    tokens = (
        [TokenChange(layer, old_layers.get(layer, 0), size) for layer, size in layers_of(build).items()]
        if build
        else []
    )
    text = "".join(diff(f"skills/{path}", old.get(path), new.get(path)) for path in changed)
    return Evidence(
        not report.failed, text, report.diagnostics, tokens, losses, guards
    ), None if report.failed else build


def layers_of(build: Build) -> dict[str, int]:
    return {size.layer: size.tokens for size in layer_sizes(build.manifest, build.catalog) if size.layer != "other"}


def _check_paths(files: Files, report: Report) -> None:
    """Every machine must be able to pull them."""
    taken = {str(folder).casefold() for path in files for folder in PurePosixPath(path).parents}
    for path in files:
        if path.casefold() in taken:
            report.error(
                "bad-name", Position(f"skills/{path}"), "another file or folder has this name, in some letter case"
            )
        taken.add(path.casefold())


def _guards(workspace: str, files: Files, changed: Sequence[str]) -> dict[str, tuple[Guard, ...]]:
    """Those of the changed skills, even when the set as a whole does not build."""
    folders: list[SkillFolder] = []
    with Report().collecting():
        folders = group_skills(files, workspace, "skills")
    touched = [f for f in folders if any(f"skills/{path}".startswith(f"{f.location}/") for path in changed)]
    skills = parse_skills(touched, Settings().examples, Report()) if touched else ()
    return {rule.ref: rule.guards for skill in skills for rule in skill.rules if rule.guards}


def _trials(old: Mapping[str, Sequence[Guard]], new: Mapping[str, Sequence[Guard]]) -> Iterator[GuardTrial]:
    for ref in sorted({*old, *new}):
        sides = old.get(ref, ()), new.get(ref, ())
        examples = ((g.tools, example) for guards in sides for g in guards for example in (*g.matches, *g.passes))
        for tools, example in dict.fromkeys(examples):
            yield GuardTrial(ref, example, *(_outcome(guards, tools, example) for guards in sides))


def _outcome(guards: Sequence[Guard], tools: tuple[str, ...], example: str) -> str:
    fitting = (guard for guard in guards if {*tools} <= {*guard.tools} and bool(tools) == bool(guard.tools))
    outcomes = {guard.action if (tried := try_guard(guard, example)) == "matches" else tried for guard in fitting}
    return next((outcome for outcome in ("deny", "remind", "takes too long") if outcome in outcomes), "passes")
