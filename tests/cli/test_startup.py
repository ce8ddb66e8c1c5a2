import os
import subprocess
import sys

import pytest
from helpers import COMMAND

HEAVY = {"markdown_it", "jinja2", "pygments", "tiktoken"}


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}


def test_help_loads_no_heavy_library(project):
    project.rule("web/names")
    assert imported_by("--help") & HEAVY == set()
    assert imported_by("build") >= {"markdown_it", "jinja2"}


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_console_that_is_not_utf8(project, encoding):
    def run(*arguments):
        environment = os.environ | {"PYTHONIOENCODING": encoding}
        return subprocess.run([*COMMAND, *arguments, "--out", "출력"], env=environment, capture_output=True)

    project.rule("web/이름")
    assert run("build").returncode == 0
    project.rule("web/이름", "이름 → 규칙")
    stale = run("check-generated")
    assert stale.returncode == 1
    assert b"stale-output" in stale.stderr
    assert b"Traceback" not in stale.stderr


@pytest.mark.parametrize("arguments", [["nothing"], ["build", "--nothing"], ["build", "--expand", "HUGE"]])
def test_wrong_usage_exits_with_2(project, arguments):
    assert "Usage:" in project.run(*arguments, status=2).stderr
