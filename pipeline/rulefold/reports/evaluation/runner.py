"""Ask an agent, through any command, which rules it would select."""

import os
import posixpath
import re
import shlex
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rulefold.base.diagnostics import Position, Report, failure
from rulefold.base.progress import counted
from rulefold.files.writer import write_files
from rulefold.model import layout
from rulefold.model.build import Build
from rulefold.reports.evaluation.answers import Arm, answer_name
from rulefold.reports.scenarios import Scenario

_TIMEOUT_SECONDS = 600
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


@dataclass(frozen=True)
class AgentCommand:
    """A command line that reads a prompt on standard input, and prints an agent's reply."""

    line: str
    working_folder: Path
    """Where the user typed it."""

    def words(self) -> list[str]:
        """The program and its arguments. It runs in another folder, so the files that it names are made absolute."""
        words = []
        for word in self._split():
            path = self.working_folder / word
            # A word without a dot may be a program on the PATH or a subcommand, even if a file has that name.
            is_a_file = "." in word and os.path.isfile(path)
            words.append(str(path.absolute()) if is_a_file else word)
        return words

    def _split(self) -> list[str]:
        at = Position("--agent-command")
        try:
            words = shlex.split(self.line)
        except ValueError as error:
            raise failure("bad-value", at, f"the command cannot be read: {error}") from None
        if not words:
            raise failure("bad-value", at, "the command is empty")
        return words


def run_agent(
    command: AgentCommand, arm: Arm, scenarios: Sequence[Scenario], build: Build, answers: Path, report: Report
) -> None:
    """Ask about each scenario, and save the answers in the arm's subfolder of `answers`."""
    files = {f"skills/{path}": build.files[path] for path in _paths_shown(arm, build)}
    for scenario in counted(scenarios, arm):
        prompt = _PROMPT.format(task=scenario.prompt, files=", ".join(scenario.files), where=_WHERE_THE_RULES_ARE[arm])
        try:
            reply = _ask(command, prompt, files)
        except subprocess.SubprocessError as error:
            report.warning("agent-failed", Position(scenario.id), str(error))
            reply = b""
        write_files(answers / arm, {answer_name(scenario): _answer_in(reply)})


def _paths_shown(arm: Arm, build: Build) -> list[str]:
    """The files of the build that an arm may read. None of them holds what a scenario expects."""
    if arm == "none":
        return []
    if arm == "full":
        return [layout.in_skill(name, skill.handbook) for name, skill in build.catalog.skills.items()]
    return [path for path in build.files if posixpath.dirname(path)]  # all that lies in a skill's folder


def _ask(command: AgentCommand, prompt: str, files: Mapping[str, bytes]) -> bytes:
    """Run the command in a new folder that holds only these files."""
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), files)
        finished = subprocess.run(
            command.words(),
            input=prompt.encode(),
            cwd=folder,
            stdout=subprocess.PIPE,
            timeout=_TIMEOUT_SECONDS,
            check=True,
        )
    return finished.stdout


def _answer_in(reply: bytes) -> bytes:
    """The JSON object in a reply, since agents put prose around it. A reply without one is kept whole."""
    start = _ANSWER_START.search(reply)
    if not start:
        return reply
    end = reply.rfind(b"}") + 1
    return reply[start.start() : end]
