"""Ask an agent, through any command, which rules it would select."""

import re
import shlex
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from rulefold.base.diagnostics import Position, Report
from rulefold.base.progress import counted
from rulefold.files.writer import write_files
from rulefold.model.catalog import Catalog
from rulefold.reports.evaluation.scores import answer_name
from rulefold.reports.scenarios import Scenario

_SECONDS = 600
_WHERE = {
    "none": "",
    "full": "The team's rules are in the handbooks under skills/. Read those that fit.",
    "progressive": "The team's rules are the skills under skills/. Follow the SKILL.md that fits.",
}
_ASK = """Task: {task}
Files: {files}

{where}
Do not do the task. Say which of the team's coding rules apply to it, as one JSON object:
{{"skills": ["skill"], "selected": ["skill/rule-id"]}}
"""


def run_agent(
    command: str,
    arm: str,
    scenarios: Sequence[Scenario],
    catalog: Catalog,
    files: Mapping[str, bytes],
    to: Path,
    report: Report,
) -> None:
    """Each scenario gets a new folder with the arm's files and no expectations, and its prompt on standard input."""
    handbooks = [f"{name}/{skill.handbook}" for name, skill in catalog.skills.items()]
    shown = {"none": [], "full": handbooks, "progressive": [path for path in files if "/" in path]}[arm]
    for scenario in counted(scenarios, arm):
        prompt = _ASK.format(task=scenario.prompt, files=", ".join(scenario.files), where=_WHERE[arm]).encode()
        with tempfile.TemporaryDirectory() as folder:
            write_files(Path(folder), {f"skills/{path}": files[path] for path in shown})
            try:
                reply = subprocess.run(
                    _words(command), input=prompt, cwd=folder, stdout=subprocess.PIPE, timeout=_SECONDS, check=True
                ).stdout
            except subprocess.SubprocessError as error:
                report.warning("agent-failed", Position(scenario.id), str(error))
                reply = b""
        start = re.search(rb'\{\s*"(?:skills|selected|format)"', reply)  # agents put prose around their answer
        write_files(to / arm, {answer_name(scenario): reply[start.start() : reply.rfind(b"}") + 1] if start else reply})


def _words(command: str) -> list[str]:
    """The command runs in another folder, so files that it names here are made absolute."""
    return [
        str(Path(word).absolute()) if "." in word and Path(word[:255]).is_file() else word
        for word in shlex.split(command)
    ]
