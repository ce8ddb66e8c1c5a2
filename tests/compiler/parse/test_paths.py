import pytest

from rulefold.base.settings import Settings
from rulefold.project.builds import compile_project


def read(project, typed):
    """The globs of a rule with this `paths`, and the codes of the build's warnings."""
    project.rule("io/close", paths=typed)
    build = compile_project(Settings())
    [rule] = build.rules.values()
    assert rule.paths == rule.delivery.paths
    return list(rule.paths), [found.code for found in build.diagnostics]


@pytest.mark.parametrize(
    "typed",
    [
        *("db/** api/**", "db/**;api/**", "db/**; api/**;", "db/**，api/**", "db/**、api/**", "db/**\u00a0api/**"),
        *("[db/** api/**]", "[“db/**”, “api/**”]", "“db/**” “api/**”", "[“db/**”，“api/**”]", "db/**\u200b, api/**"),
    ],
)
def test_other_ways_to_write_two_globs(project, typed):
    assert read(project, typed) == (["db/**", "api/**"], [])


@pytest.mark.parametrize(
    ("typed", "globs"),
    [
        ("*.ts *.{js,jsx} !*.d.ts", ["*.ts", "*.{js,jsx}", "!*.d.ts"]),
        ("package.json tsconfig.json", ["package.json", "tsconfig.json"]),
        ("src/* lib/ setup.py", ["src/*", "lib/", "setup.py"]),
        ("src/db src/api", ["src/db", "src/api"]),
        ("Makefile;setup.py", ["Makefile", "setup.py"]),
        ("docs/my file.md api/**", ["docs/my file.md", "api/**"]),
        ("*.{ts，tsx}", ["*.{ts,tsx}"]),
    ],
)
def test_a_glob_ends_where_no_path_could_go_on(project, typed, globs):
    assert read(project, typed) == (globs, [])


@pytest.mark.parametrize(
    "path",
    ["docs/my file.md", "My Project/**", "src/My App/**/*.cs", "docs/* copy.md", "docs/设计、实现.md", "a[ ;]b.md"],
)
def test_a_path_may_hold_a_space(project, path):
    assert read(project, path) == ([path], [])


@pytest.mark.parametrize("typed", ["db/sql api/v1", "Makefile *.mk", "src lib"])
def test_what_may_be_one_path_or_two_is_a_warning_unless_listed(project, typed):
    assert read(project, typed) == ([typed], ["odd-character"])
    assert read(project, f'["{typed}"]') == ([typed], [])


def test_an_invisible_character_inside_a_path_is_a_warning(project):
    assert read(project, "d\u200bb/**") == (["d\u200bb/**"], ["odd-character"])


def test_a_skills_paths_and_a_rules_intent_are_read_alike(project):
    project.write("skills/io/metadata.json", {"paths": "“db/**” api/**"})
    project.rule("io/close", intent="“部署”，发布")
    [rule] = compile_project(Settings()).rules.values()
    assert (rule.delivery.paths, rule.delivery.intent) == (("db/**", "api/**"), ("部署", "发布"))


def test_a_markdown_bullet_is_no_wildcard(project):
    assert read(project, "\n  * db/**") == (["db/**"], [])


@pytest.mark.parametrize("typed", ["-db/**", "db/＊＊", "db/**.", "**/* copy.*"])
def test_a_likely_slip_is_kept_as_typed_with_a_warning(project, typed):
    assert read(project, typed) == ([typed], ["odd-character"])
