import os
import shutil
import subprocess
from pathlib import Path

from helpers import COMMAND, REPOSITORY, commit

from rulefold.base.settings import Settings
from rulefold.project.builds import compile_project


def imports_of(*arguments):
    log = subprocess.run(
        [COMMAND[0], "-X", "importtime", *COMMAND[1:], *arguments], capture_output=True, text=True, check=True
    )
    return {line.rpartition("|")[2].strip() for line in log.stderr.splitlines()}


def test_after_a_build_little_is_loaded(project):
    project.rule("web/a", load="lazy", paths="*.py")
    project.run("build")
    for command in ("build", "check-generated"):
        assert imports_of(command).isdisjoint({"yaml", "jinja2", "tiktoken", "subprocess"})
    assert imports_of("sync", "--agent", "claude,codex").isdisjoint({"markdown_it"})
    assert "tiktoken" not in imports_of("sync", "--check")


def test_the_commands_of_a_task_load_little(project):
    project.rule("web/a", paths="['*.{py,pyi}']", whenCode="open\\(")
    project.run("build")
    commit()
    project.write("new.py", "open(name)\n")
    imports_of("review")
    heavy = {"yaml", "jinja2", "markdown_it", "pathspec", "tiktoken", "filelock", "rulefold.files.writer"}
    for command in (["index"], ["pack", "W1"], ["review"]):
        assert imports_of(*command) & heavy == set()


def test_the_cache_goes_by_content_not_by_time(project):
    file = project.rule("web/a", "One.")
    project.run("build")
    for changed in (file, project.root / "build/web/rules/a.md"):
        before, data = changed.stat(), changed.read_bytes()
        changed.write_bytes(data.replace(b"One", b"Two"))
        os.utime(changed, ns=(before.st_atime_ns, before.st_mtime_ns))
        project.run("check-generated", status=1)
        changed.write_bytes(data)
        project.run("check-generated")


def test_a_damaged_missing_or_unwritable_cache_changes_no_result(project):
    project.rule("web/a", "See [it](gone.md).")
    project.run("build")

    def results():
        return project.json("build"), project.json("sync", "--dry-run")

    expected, folder = results(), Path.home() / ".cache/rulefold"
    entries = list(folder.iterdir())
    assert len(entries) == 4
    for entry in entries:
        data = entry.read_bytes()
        entry.write_bytes(data[:40] + data[40:].replace(b"1", b"7"))
    assert results() == expected
    shutil.rmtree(folder)
    folder.write_text("in the way")
    assert results() == expected


def test_a_cached_build_is_the_build_that_was_compiled(project):
    settings = Settings(skills=str(REPOSITORY / "skills"))
    compiled = compile_project(settings)
    cached = compile_project(settings)
    assert cached is not compiled
    assert any((Path.home() / ".cache/rulefold").glob("build-*"))
    assert repr(cached.skills[0].rules) == repr(compiled.skills[0].rules)
    assert (cached.routings, cached.manifest, cached.files) == (compiled.routings, compiled.manifest, compiled.files)


def test_a_value_that_the_cache_cannot_hold_still_builds(project):
    project.rule("web/a")
    project.write("skills/web/metadata.json", {"version": 10**30})
    project.run("build")
    project.run("lint")
