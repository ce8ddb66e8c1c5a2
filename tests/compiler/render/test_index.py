"""The index that `sync` installs for an agent lists only the rules that are meant for it."""

import re

NOTE = "W2 for-codex: is what a line of this index looks like."


def installed_index(project, folder):
    """The text of each file of the index, by its path in the skill."""
    files = project.tree(f"{folder}/web")
    return {path: data.decode() for path, data in files.items() if path.startswith(("RULES_INDEX.md", "index/"))}


def listed(index):
    """The code of each rule that has a line in any file of an index."""
    lines = re.findall(r"(?m)^- (W\d+)[!*]* (\S+):", "\n".join(index.values()))
    return {rule_id: code for code, rule_id in lines}


def test_a_flat_index_leaves_out_another_agents_rule_but_no_note(project):
    # The backslash keeps the note a paragraph. Without it, the rest is exactly the start of the rule's line.
    project.write("skills/web/rules/_sections.md", f"## Basics\n\n\\- {NOTE}\n\n## More\n\n{NOTE}\n")
    project.rule("web/1-first", section="Basics")
    project.rule("web/2-for-codex", section="Basics", agents="codex")
    project.rule("web/3-last", section="More")
    project.run("sync", "--agent", "claude,codex")

    for_claude = installed_index(project, ".claude/skills")
    assert listed(for_claude) == {"first": "W1", "last": "W3"}
    assert f"## Basics\n\\- {NOTE}\n" in for_claude["RULES_INDEX.md"]
    assert f"## More\n{NOTE}\n" in for_claude["RULES_INDEX.md"]
    assert listed(installed_index(project, ".agents/skills")) == {"first": "W1", "for-codex": "W2", "last": "W3"}


def test_a_nested_index_leaves_them_out_of_its_top_and_its_parts(project):
    project.write("rulefold.toml", "index_tokens = 400")
    project.write("skills/web/rules/_sections.md", f"## Basics\n\n**Description:** {NOTE}\n")
    for number in range(60):
        project.rule(f"web/rule-{number}", section="Basics", appliesWhen=f"Changing part {number} of the site.")
    project.rule("web/for-codex", section="Basics", agents="codex")
    project.rule("web/done", section="Basics", requiredOnCompletion="true")
    project.rule("web/done-by-codex", section="Basics", requiredOnCompletion="true", agents="codex")
    project.run("sync", "--agent", "claude,codex")

    for_claude = installed_index(project, ".claude/skills")
    for_codex = installed_index(project, ".agents/skills")
    assert len(for_claude) > 2
    assert for_claude.keys() == for_codex.keys()
    assert "done-by-codex:" in for_codex["RULES_INDEX.md"]
    assert NOTE in for_claude["RULES_INDEX.md"]
    expected = listed(for_codex)
    del expected["for-codex"], expected["done-by-codex"]
    assert listed(for_claude) == expected
    assert len(expected) == 61
