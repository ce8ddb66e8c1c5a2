"""Real processes: one that is killed in mid-build, and two that build at once."""

import os
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL and flock")

# Runs the command line, and stops just before it renames a file or folder to the given name.
STOPPING = """
import os, signal, sys
from rulefold.__main__ import main

name, action = sys.argv.pop(1), sys.argv.pop(1)

def stop(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith(name):
        if action == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        print("paused", flush=True)
        sys.stdin.readline()

sys.addaudithook(stop)
main()
"""
# Runs the command line, and says so once it has tried the lock several times.
WAITING = """
import itertools, sys
from rulefold.__main__ import main

tries = itertools.count(1)

def tell(event, arguments):
    if event == "open" and str(arguments[0]).endswith(".rulefold-lock") and next(tries) == 5:
        print("waiting", flush=True)

sys.addaudithook(tell)
main()
"""


def start(script, *arguments):
    command = [sys.executable, "-c", script, *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def clean_build(project, out, *flags):
    project.run("build", "--out", out, *flags)
    return project.tree(out)


def kill_before(name):
    with start(STOPPING, name, "die", "build") as process:
        assert process.wait(60) == -signal.SIGKILL


@pytest.mark.parametrize("name", [".rulefold-journal", "contracts/kept.md", "rules/new.md", "manifest.json"])
def test_the_next_build_finishes_after_a_kill(project, name):
    project.rule("web/kept", "First text.")
    gone = project.rule("web/gone")
    old = clean_build(project, "build")
    gone.unlink()
    project.rule("web/kept", "Second text.")
    added = project.rule("web/new")
    new = clean_build(project, "second")

    kill_before(name)
    visible = {path: data for path, data in project.tree("build").items() if not path.startswith(".")}
    assert all(data in (old.get(path), new.get(path)) for path, data in visible.items())
    project.run("check-generated", status=1)

    # What the killed build wrote now matches neither the manifest nor the sources.
    added.unlink()
    project.rule("web/kept", "Third text.")
    assert clean_build(project, "build") == clean_build(project, "third")
    assert sorted(os.listdir("build")) == ["manifest.json", "web"]


def test_a_first_build_can_be_killed_twice(project):
    for text in ("First text.", "Second text."):
        project.rule("web/kept", text)
        kill_before("web/rules")
    project.rule("web/kept", "Third text.")
    assert clean_build(project, "build") == clean_build(project, "third")


def test_a_second_build_waits_for_the_first(project):
    project.rule("web/first")
    project.write("other/web/rules/second.md", "Do it another way.")

    with start(STOPPING, "web/rules", "pause", "build") as first:
        assert first.stdout.readline() == "paused\n"
        halfway = project.tree("build")
        with start(WAITING, "build", "--skills", "other") as second:
            said, meanwhile = second.stdout.readline(), project.tree("build")
            first.communicate("\n", timeout=60)
            second.communicate(timeout=60)

    assert (said, meanwhile) == ("waiting\n", halfway)
    assert (first.returncode, second.returncode) == (0, 0)
    assert project.tree("build") == clean_build(project, "alone", "--skills", "other")


@pytest.mark.parametrize("name", ["web/contracts", "web/rules"])
def test_a_new_folder_appears_whole_or_not_at_all(project, name):
    project.rule("web/one")
    project.rule("web/two")
    whole = clean_build(project, "second")

    kill_before(name)
    assert not (project.root / "build" / name).exists()
    assert clean_build(project, "build") == whole
