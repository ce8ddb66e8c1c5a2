"""Run the commands of docs/tutorial.md, so that the page can show what they really print.

Each `sh` block of the page is a step. A `text` block directly below it is that step's output.
"""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

PAGE = Path(__file__).parent.parent / "docs/tutorial.md"

_STEP = re.compile(r"(?ms)^```sh\n(?P<commands>.*?)^```\n(?:\n```text\n(?P<output>.*?)^```\n)?")
_END_OF_STEP = "--- the end of a step ---\n"


def shown_outputs(page: str) -> list[tuple[str, str]]:
    """The commands of each step, with the output that the page shows for them."""
    return [(step["commands"], step["output"] or "") for step in _STEP.finditer(page)]


def real_outputs(page: str, programs: Path) -> list[tuple[str, str]]:
    """The commands of each step, with what they print when the `rulefold` in the folder `programs` runs them.

    They run in one shell, as the reader's do, in an empty home folder. A command that fails is an error.
    """
    steps = [commands for commands, _output in shown_outputs(page)]
    script = "".join(f"{commands}printf %s '{_END_OF_STEP}'\n" for commands in steps)
    git = shutil.which("git")
    if not git:
        raise RuntimeError("the tutorial needs git")

    with tempfile.TemporaryDirectory() as home:
        path = os.pathsep.join([str(programs), os.path.dirname(git), os.defpath])
        done = subprocess.run(
            ["bash", "-ec", script],
            cwd=home,
            env={"HOME": home, "PATH": path, "GIT_CONFIG_NOSYSTEM": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
    *outputs, unfinished = done.stdout.split(_END_OF_STEP)
    if done.returncode != 0:
        raise RuntimeError(f"this step of the tutorial failed:\n{steps[len(outputs)]}\nIt printed:\n{unfinished}")
    return list(zip(steps, outputs, strict=True))


def with_real_outputs(page: str, programs: Path) -> str:
    """The page, with each step's output replaced by what it prints now."""
    results = iter(real_outputs(page, programs))

    def rewritten(_step: re.Match[str]) -> str:
        commands, output = next(results)
        if not output:
            return f"```sh\n{commands}```\n"
        return f"```sh\n{commands}```\n\n```text\n{output}```\n"

    return _STEP.sub(rewritten, page)
