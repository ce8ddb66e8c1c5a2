"""Answer one `explain`: for a rule, for a path, or for the start of a conversation."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from rulefold.agents.explain.explanation import Explanation
from rulefold.agents.explain.files import explain_files, flag_mistakes
from rulefold.agents.explain.rules import RuleExplainer
from rulefold.agents.installed import build_for
from rulefold.agents.sync.choices import choices_for
from rulefold.agents.sync.record import load_record
from rulefold.agents.sync.run import plan_rules, users_part
from rulefold.base.diagnostics import Diagnostic, Report, RulefoldError
from rulefold.base.settings import Settings
from rulefold.files.project_files import ProjectFiles
from rulefold.model.agents import AGENTS
from rulefold.model.build import Build
from rulefold.model.layout import SYNC_RECORD
from rulefold.model.ref import RuleRef
from rulefold.model.rule import Rule
from rulefold.selection.library import Library


def explain(
    root: Path, settings: Settings, agents: Sequence[str], subject: str | None, project_file: Callable[[str], str]
) -> tuple[list[Explanation], tuple[Diagnostic, ...]]:
    """What these agents load, and what is wrong with the project's files.

    `subject` names a rule or a path. `project_file` turns a path as the user typed it into one from the root.
    """
    project = ProjectFiles.open(root)
    report = Report()
    path = project_file(subject) if subject else None
    build = build_for(project, settings) if subject else None

    explainer = None
    if build and subject and path:
        rule = _named_rule(build, subject, is_a_file=(root / path).exists())
        explainer = _rule_explainer(build, project, settings, report)
        if rule:
            return [explainer.for_rule(agent, rule) for agent in agents], report.diagnostics

    explanations = []
    for agent in agents:
        of_rules = list(explainer.for_path(agent, path)) if explainer and path else []
        # A native rule file of ours is told as its rule, and not once more as a file.
        told = {explanation.file for explanation in of_rules if explanation.when == "path"}
        of_files = explain_files(project, AGENTS[agent], path, settings.tokenizer)
        explanations += [explanation for explanation in of_files if explanation.file not in told]
        explanations += of_rules
        flag_mistakes(project, AGENTS[agent], report)
    return explanations, report.diagnostics


def _named_rule(build: Build, subject: str, is_a_file: bool) -> Rule | None:
    """The rule that the subject names, or None when it is a path."""
    ref = RuleRef.parse(subject)
    if is_a_file and ref not in build.rules:
        return None
    try:
        entry = Library(build.catalog, build.files.get).resolve(subject)[0]
    except RulefoldError:
        # A name that looks like a ref, yet is none, is more likely a typo than a path.
        if ref and ref.skill in build.catalog.skills and re.fullmatch(r"[^./]*", ref.id):
            raise
        return None
    return build.rules[entry.ref]


def _rule_explainer(build: Build, project: ProjectFiles, settings: Settings, report: Report) -> RuleExplainer:
    """Explains the sync that was made or, before the first, the one that `rulefold sync` would make."""
    synced = load_record(project).choices
    choices = synced if synced.agents else choices_for(project, settings)
    plan = plan_rules(build, users_part(project), choices, settings, Report())
    if any(project.text(file) is None for file in plan.always_on) or not synced.agents:
        message = "rules are shown as they would load after `rulefold sync`"
        report.warning("stale-sync", project.at(SYNC_RECORD), message)
    return RuleExplainer(build, plan)
