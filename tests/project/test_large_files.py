"""A user's large file in the output folder is never opened."""

import os
import subprocess
import sys

import pytest

# Runs the command line, and stops at once if it opens a large file.
WATCHED = """
import os, sys
from rulefold.__main__ import main

def refuse_large_files(event, arguments):
    if event == "open" and isinstance(arguments[0], str | os.PathLike):
        if os.path.isfile(arguments[0]) and os.path.getsize(arguments[0]) > 1 << 30:
            os._exit(99)

sys.addaudithook(refuse_large_files)
main()
"""


def run_watched(command):
    return subprocess.run([sys.executable, "-c", WATCHED, *command.split()], capture_output=True, text=True)


def make_large(project, path):
    os.truncate(project.write(path, ""), 1_500_000_000)  # a sparse file, which takes no room


@pytest.mark.parametrize("command", ["build", "check-generated", "index", "measure", "sync --agent claude"])
def test_beside_the_generated_files(project, command):
    project.rule("web/a")
    project.run("build")
    make_large(project, "build/video.mp4")
    make_large(project, "build/web/dump.md")
    assert run_watched(command).returncode == 0


@pytest.mark.parametrize("path", ["build/manifest.json", "build/web/SKILL.md"])
def test_in_the_place_of_a_generated_file(project, path):
    project.rule("web/a")
    project.run("build")
    make_large(project, path)
    refused = run_watched("build --force")
    assert refused.returncode == 1
    assert refused.stderr.startswith(f"{path}:1: too-large")
