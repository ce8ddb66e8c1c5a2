"""Time commands by the clock, in turns, for the benchmarks."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

REPOSITORY = Path(__file__).parents[1]
CORPUS = REPOSITORY.parent / "shared/corpus"
RULEFOLD = str(Path(sys.executable).with_name("rulefold"))
BARE = [sys.executable, "-c", "pass"]


class Run(NamedTuple):
    wall: float
    megabytes: float


class Result(NamedTuple):
    name: str
    detail: str
    value: float
    target: float | None
    at_least: bool = False

    @property
    def holds(self) -> bool:
        if self.target is None:
            return True
        return self.value >= self.target if self.at_least else self.value <= self.target


def ratio(name: str, own: Run, other: Run, target: float | None) -> Result:
    return Result(name, f"{own.wall * 1000:,.0f} / {other.wall * 1000:,.0f} ms", own.wall / other.wall, target)


def new_project(root: Path) -> Path:
    """An empty folder, with a home folder of its own beside it."""
    folder = Path(tempfile.mkdtemp(dir=root)).resolve() / "project"
    folder.mkdir()
    home_of(folder).mkdir()
    return folder


def home_of(folder: Path) -> Path:
    return folder.with_name("home")


def environment_of(folder: Path) -> dict[str, str]:
    return {"HOME": str(home_of(folder)), "PATH": os.environ["PATH"]}


def last_output(folder: Path) -> str:
    """What the last command that ran in a project printed."""
    return folder.with_name("output").read_text()


def run(folder: Path, *commands: list[str], stdin: str = "") -> Run:
    """The commands one after the other, in a project."""
    folder.with_name("stdin").write_text(stdin)
    environment = environment_of(folder)
    start, peak = time.perf_counter(), 0
    for command in commands:
        with open(folder.with_name("stdin")) as given, open(folder.with_name("output"), "w") as output:
            process = subprocess.Popen(command, cwd=folder, env=environment, stdin=given, stdout=output, stderr=output)
            _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode:
            sys.exit(f"{command} failed:\n{last_output(folder)}")
        peak = max(peak, usage.ru_maxrss)
    return Run(time.perf_counter() - start, peak / 1024)


def cold(source: Path, *commands: list[str]) -> Run:
    """In a new copy of a project, with a new home: no output, and no cache."""
    with tempfile.TemporaryDirectory(dir=source.parent) as root:
        copy = new_project(Path(root))
        shutil.copytree(source, copy, dirs_exist_ok=True)
        return run(copy, *commands)


def side_by_side(times: int, *trials: Callable[[], Run]) -> list[Run]:
    """The medians of each trial, over rounds in which the trials take turns."""
    rounds = [[trial() for trial in trials] for _ in range(times)]
    return [Run(*map(statistics.median, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)]
