import os
import pty
import shutil
import subprocess
import termios

import pytest
from helpers import COMMAND
from synthetic import write_handbook


@pytest.mark.parametrize("sources", ["skills", "node_modules/rules/skills"])
def test_a_watch_gives_what_a_fresh_build_gives_and_outlives_errors(project, sources):
    os.makedirs(sources)
    if sources != "skills":
        os.symlink(sources, "skills")
    project.rule("web/a", "See [b](b.md).")
    removed = project.rule("web/b")
    project.write("skills/tool/SKILL.md", "---\nname: tool\ndescription: Runs the tool.\n---\n")
    script = project.write("skills/tool/go.sh", "echo go\n")

    def replace_the_sources():
        files = project.tree(sources)
        shutil.rmtree(sources)
        for path, content in files.items():
            project.write(f"{sources}/{path}", content)

    edits = [
        ("1 written", lambda: script.chmod(0o755)),
        ("2 written", lambda: project.write("skills/tool/.env.example", "")),
        ("written", lambda: project.rule("web/b", "Changed.", appliesWhen="Now.")),
        ("unknown-target", lambda: project.rule("web/c", requiresSelected="nothing")),
        ("written", lambda: project.rule("web/c", requiresSelected="a")),
        ("written", lambda: project.write("skills/web/rules/_sections.md", "## Top (c)\n**Impact:** HIGH\n")),
        ("2 removed", removed.unlink),
        ("written", lambda: project.write("rulefold.toml", 'expand = "LOW"')),
        ("bad-toml", lambda: project.write("rulefold.toml", "expand = ")),
        ("written", lambda: project.write("rulefold.toml", "")),
        ("written", replace_the_sources),
        ("written", lambda: project.rule("web/a", "In the new folder.")),
    ]
    command = ["timeout", "60", *COMMAND, "build", "--watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as watcher:
        try:
            assert any("Watching" in line for line in watcher.stdout)
            for expected, edit in edits:
                edit()
                # One save may be seen as two changes, so wait for the build that has all of it.
                for line in watcher.stdout:
                    is_current = subprocess.run([*COMMAND, "check-generated"], capture_output=True).returncode == 0
                    if expected in line and (is_current or expected in ("unknown-target", "bad-toml")):
                        break
                else:
                    raise AssertionError(f"the watch never said {expected}")
        finally:
            watcher.terminate()


def test_a_long_build_shows_progress_on_a_terminal_only(project):
    write_handbook(project.root / "skills/big", 600)
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    subprocess.run([*COMMAND, "build"], stderr=theirs, stdout=subprocess.DEVNULL, check=True)
    os.write(theirs, b"\n")
    assert b"reading big" in os.read(ours, 1000)
    os.close(ours)
    os.close(theirs)
    assert subprocess.run([*COMMAND, "build", "--out", "again"], capture_output=True, check=True).stderr == b""
