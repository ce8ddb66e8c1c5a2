"""Ask an agent, through any command, which rules it would select."""

import posixpath
import re
from collections.abc import Sequence
from pathlib import Path

from rulefold.agents.command import AGENT_FAILED, AgentCommand
from rulefold.base.diagnostics import Position, Report, RulefoldError
from rulefold.base.progress import counted
from rulefold.files.writer import write_files
from rulefold.model import layout
from rulefold.model.build import Build
from rulefold.reports.evaluation.answers import Arm, answer_name
from rulefold.reports.scenarios import Scenario

_WHERE_THE_RULES_ARE: dict[Arm, str] = {
    "none": "",
    "full": "The team's rules are in the handbooks under skills/. Read those that fit.",
    "progressive": "The team's rules are the skills under skills/. Follow the SKILL.md that fits.",
}
_PROMPT = """Task: {task}
Files: {files}

{where}
Do not do the task. Say which of the team's coding rules apply to it, as one JSON object:
{{"skills": ["skill"], "selected": ["skill/rule-id"]}}
"""
# An opening brace and a first key: one of the short form that the prompt asks for, or one of a receipt.
_ANSWER_START = re.compile(rb'\{\s*"(?:skills|selected|format)"')


def run_agent(
    command: AgentCommand, arm: Arm, scenarios: Sequence[Scenario], build: Build, answers: Path, report: Report
) -> None:
    """Ask about each scenario, and save the answers in the arm's subfolder of `answers`."""
    files = {f"skills/{path}": build.files[path] for path in _paths_shown(arm, build)}
    for scenario in counted(scenarios, arm):
        prompt = _PROMPT.format(task=scenario.prompt, files=", ".join(scenario.files), where=_WHERE_THE_RULES_ARE[arm])
        try:
            reply = command.ask(prompt, files)
        except RulefoldError as error:
            if error.diagnostics[0].code != AGENT_FAILED:
                raise
            report.warning(AGENT_FAILED, Position(scenario.id), error.diagnostics[0].message)
            reply = b""
        write_files(answers / arm, {answer_name(scenario): _answer_in(reply)})


def _paths_shown(arm: Arm, build: Build) -> list[str]:
    """The files of the build that an arm may read. None of them holds what a scenario expects."""
    if arm == "none":
        return []
    if arm == "full":
        return [layout.in_skill(name, skill.handbook) for name, skill in build.catalog.skills.items()]
    return [path for path in build.files if posixpath.dirname(path)]  # all that lies in a skill's folder


def _answer_in(reply: bytes) -> bytes:
    """The JSON object in a reply, since agents put prose around it. A reply without one is kept whole."""
    start = _ANSWER_START.search(reply)
    if not start:
        return reply
    end = reply.rfind(b"}") + 1
    return reply[start.start() : end]
