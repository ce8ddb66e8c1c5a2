import os
import posixpath
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rulefold.cli.common import ALL_SETTINGS, agents_option, finish, project_option, reporting, with_settings
from rulefold.diagnostics import Report, RulefoldError
from rulefold.settings import Settings
from rulefold.text import plural

if TYPE_CHECKING:
    from rulefold.catalog import Entry
    from rulefold.compiler import Build
    from rulefold.explain import Answer

_WHEN = {
    "start": "at start",
    "path": "on touch",
    "pointer": "pointed to",
    "request": "on request",
    "never": "not loaded",
}
_UNLOADED_SHOWN = 5


@click.command("explain")
@click.argument("subject", required=False, metavar="[PATH-or-REF]")
@project_option
@agents_option
@reporting()
@with_settings(*ALL_SETTINGS)
def command(settings: Settings, subject: str | None, root: Path, agents: tuple[str, ...], output: str) -> None:
    """Say which agents load a rule, or what they load for a path: when, through which file, at what cost.

    Without an argument, list all that each agent loads at start, and flag files that it would misread.
    """
    from rulefold.agents.known import AGENTS
    from rulefold.agents.project import ProjectFiles
    from rulefold.explain import RuleExplainer, explain_files, flag_mistakes
    from rulefold.importing.installed import build_for
    from rulefold.sync.run import plan_for
    from rulefold.sync.state import FILE, choices_for, load_state

    project, report, answers = ProjectFiles(root), Report(), []
    build = build_for(project, settings) if subject else None
    entry = _rule(build, subject, root) if build and subject else None
    path = None
    if subject and not entry:
        path = os.path.relpath(subject, root) if os.path.isabs(subject) else subject
        path = posixpath.normpath(path.replace("\\", "/"))
    explainer = None
    if build:
        synced = load_state(project).choices
        explainer = RuleExplainer(
            plan_for(build, project, synced if synced.agents else choices_for(project, settings), settings)
        )
        if any(project.text(file) is None for file in explainer.planner.own_text) or not synced.agents:
            report.warning("stale-sync", project.at(FILE), "rules are shown as they would load after `rulefold sync`")

    for name in agents or AGENTS:
        if entry and explainer:
            answers.append(explainer.for_rule(name, entry))
            continue
        rules = list(explainer.for_path(name, path)) if explainer and path else []
        named = {answer.file for answer in rules if answer.when == "path"}
        answers += [a for a in explain_files(project, AGENTS[name], path, settings.tokenizer) if a.file not in named]
        answers += rules
        flag_mistakes(project, AGENTS[name], report)
    finish(output, report.diagnostics, "\n".join(_lines(answers, agents or tuple(AGENTS))), loads=answers)


def _rule(build: "Build", subject: str, root: Path) -> "Entry | None":
    """A name that looks like a ref, yet is none, is more likely a typo than a path."""
    from rulefold.selection.library import Library

    try:
        is_path = (root / subject).exists() and subject not in build.catalog.rules
        return None if is_path else Library(build.catalog, build.files.get).resolve(subject)[0]
    except RulefoldError:
        if subject.partition("/")[0] in build.catalog.skills and subject.count("/") == 1 and "." not in subject:
            raise
        return None


def _lines(answers: Sequence["Answer"], agents: Sequence[str]) -> Iterator[str]:
    for agent in agents:
        own = sorted((a for a in answers if a.agent == agent), key=lambda answer: list(_WHEN).index(answer.when))
        at_start = sum(a.tokens for a in own if a.when == "start" and a.what == a.file)
        yield f"{agent}: {plural(at_start, 'token')} at start" if at_start or not own else f"{agent}:"
        hidden = [answer for answer in own if answer.when == "never"][_UNLOADED_SHOWN:]
        for answer in own[: len(own) - len(hidden)]:
            through = f" ({answer.file})" if answer.file not in ("", answer.what) else ""
            tokens = f"{answer.tokens:,}" if answer.tokens else ""
            yield f"  {_WHEN[answer.when]:10} {tokens:>6}  {answer.what}{through}: {answer.why}"
        if hidden:
            yield f"  and {len(hidden):,} more that are not loaded; --format json lists them"
