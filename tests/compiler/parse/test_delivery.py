import pytest

from rulefold.base.settings import Settings
from rulefold.project.builds import compile_project

GUARD = {
    "command": "'push.*--force(?!-)'",
    "deny": "Use a lease.",
    "matches": "git push --force",
    "passes": "[git push]",
}


def guard(**changes):
    return "".join(f"\n  {key}: {value}" for key, value in (GUARD | changes).items() if value)


@pytest.mark.parametrize(
    ("defaults", "fields", "loads"),
    [
        ({}, {}, "skill skill skill"),
        ({}, {"load": "Always", "applicable_agents": "Claude, agy"}, "always never always"),
        ({}, {"load": "{default: lazy, codex: never}", "globs": "*.py"}, "lazy never lazy"),
        ({}, {"claude_lazy": "true", "codex_section": "Safety", "intent": "review"}, "lazy always skill"),
        ({"load": "lazy", "paths": ["*.py"]}, {"agy_lazy": "false"}, "lazy lazy always"),
        ({"agents": ["codex"]}, {"load": "always"}, "never always never"),
        ({"agents": ["codex"]}, {"agents": "claude"}, "skill never never"),
    ],
)
def test_loads(project, defaults, fields, loads):
    project.write("skills/web/metadata.json", defaults)
    project.rule("web/a", **fields)
    load = compile_project(Settings()).skills[0].rules[0].delivery.load
    assert [load["claude"], load["codex"], load["antigravity"]] == loads.split()


@pytest.mark.parametrize(
    ("code", "fields"),
    [
        ("contradiction", {"load": "lazy"}),
        ("contradiction", {"load": "never", "alwaysApply": "true"}),
        ("contradiction", {"agents": "codex", "load": "{claude: always}"}),
        ("contradiction", {"paths": "'!*.md'"}),
        ("contradiction", {"requiresSelected": "hidden"}),
        ("unknown-agent", {"agents": "clod"}),
        ("bad-value", {"load": "sometimes"}),
        ("bad-glob", {"paths": "{a,b}" * 20}),
        ("bad-glob", {"paths": r"src\**\*.ts"}),
        ("bad-glob", {"paths": r"\/i"}),
        ("bad-glob", {"paths": "a/[z-a]"}),
        ("bad-guard", {"guard": guard(command="'[[:foo:]]'")}),
        ("bad-guard", {"guard": guard(command="'([ab]{400}){400}'")}),
        ("bad-guard", {"guard": guard(command="'('")}),
        ("bad-guard", {"guard": guard(deny="", action="deny")}),
        ("bad-guard", {"guard": guard(passes="")}),
        ("bad-guard", {"guard": guard(tool="Edit")}),
        ("failed-guard", {"guard": guard(passes="git push --force origin")}),
        ("failed-guard", {"guard": guard(command="'(a|a)+$'", matches="a", passes="a" * 60 + "b")}),
    ],
)
def test_refusals(project, code, fields):
    project.rule("web/hidden", load="never")
    project.rule("web/a", **fields)
    [found] = project.errors("build")
    assert (found["code"], found["file"]) == (code, "skills/web/rules/a.md")
    assert found["line"] > 2


def test_a_setting_makes_the_route_mandatory(project):
    project.write("rulefold.toml", "[sync]\nrequire_route = true\n")
    route = "{target: a, trigger: b, owner: c, verify: d, sync: e"
    project.rule("web/a", load="lazy", paths="*.py", route=route + "}")
    assert "failureMode" in project.errors("build")[0]["message"]
    project.rule("web/a", load="lazy", paths="*.py", route=route + ", failure_mode: f}")
    project.run("build")
