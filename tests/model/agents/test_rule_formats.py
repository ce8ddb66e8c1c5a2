import re

import pytest

from rulefold.base.globs import rooted
from rulefold.model.agents import AGENTS


@pytest.mark.parametrize(
    ("agent", "header"),
    [
        ("claude", 'paths:\n  - "**/*.ts"\n  - "**/*.tsx"\n  - "src/**/*"\n  - "/a b.md"\n  - "!src/old/**/*"'),
        ("cursor", "globs: **/*.ts,**/*.tsx,src/**/*,a?b.md\nalwaysApply: false"),
        ("copilot", 'applyTo: "**/*.ts,**/*.tsx,src/**/*,a?b.md"'),
        ("antigravity", 'trigger: glob\nglobs: "**/*.ts,**/*.tsx,**/src/**/*,**/a?b.md"'),
    ],
)
def test_translation(agent, header):
    patterns = [one for glob in ("*.{ts,tsx}", "src/**", "./a b.md", "!src/old/**") for one in rooted(glob)]
    assert AGENTS[agent].rule_format.write_header(patterns) == header


@pytest.mark.parametrize(
    ("glob", "deep_file"),
    [
        ("packages/*", "packages/api/src/a.ts"),
        ("packages/api-*", "packages/api-v2/src/a.ts"),
        ("src/Shop.Api", "src/Shop.Api/Controllers/a.cs"),
        ("src/*.Tests", "src/Shop.Tests/unit/a.cs"),
        ("vendor/chart.js", "vendor/chart.js/lib/a.js"),
        ("conf.d", "etc/conf.d/site/a"),
    ],
)
def test_a_glob_that_names_a_folder_covers_all_below_it(project, glob, deep_file):
    project.rule("team/deep", "DEEP-BODY", load="lazy", paths=glob)
    project.run("sync", "--agent", "codex,cursor,copilot", "--hooks")

    reply = project.hook("PreToolUse", "codex", tool_name="Write", tool_input={"file_path": deep_file})
    assert "DEEP-BODY" in reply["hookSpecificOutput"]["additionalContext"]
    # In these two dialects a pattern matches a whole path, and `*` stays within one name.
    for file in (".cursor/rules/team--deep.mdc", ".github/instructions/team--deep.instructions.md"):
        patterns = project.read(file).split("\n")[1].partition(": ")[2].strip('"').split(",")
        assert any(matches_whole_path(pattern, deep_file) for pattern in patterns), patterns


def matches_whole_path(pattern, path):
    regex = re.escape(pattern).replace(r"\*\*/", "(?:.+/)?").replace(r"\*", "[^/]*")
    return re.fullmatch(regex, path)
