import pytest
from helpers import commit


@pytest.mark.parametrize("flags", [(), ("--git",)])
def test_a_subfolder_has_the_roots_log_and_commits(project, monkeypatch, flags):
    project.rule("team/py", paths="src/*.py", load="lazy")
    project.run("sync", "--agent", "claude", "--hooks")
    commit()
    edited = project.write("src/a.py", "x = 1")
    commit()
    project.hook("PreToolUse", tool_name="Write", tool_input={"file_path": str(edited)})

    from_root = project.json("stats", *flags)
    (rule,) = from_root["rules"]
    assert rule["hitRate"] > 0
    monkeypatch.chdir("src")
    assert project.json("stats", *flags) == from_root
