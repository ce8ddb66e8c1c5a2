import textwrap

import pytest

RULE = "skills/io/rules/close.md"
HEADER = "---\ntitle: Close it\ndescription: Files.\n---\n"
FILE = f"{HEADER}\n## Close it\n\nRelease it.\n"


def warnings(project):
    found = project.json("build")["diagnostics"]
    return [(each["code"], each["line"]) for each in found if each["severity"] == "warning"]


@pytest.mark.parametrize("path", [RULE, "skills/io/HANDBOOK.md", "skills/io/SKILL.md"])
@pytest.mark.parametrize(
    ("text", "warning"),
    [(f"# Close it\n\n{FILE}", ("misplaced-frontmatter", 3)), (f"```markdown\n{FILE}```\n", ("fenced-file", 1))],
)
def test_every_kind_of_file_is_checked(project, path, text, warning):
    project.write(path, text)
    assert warnings(project) == [warning]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (f"# Close it\n{FILE}", ("misplaced-frontmatter", 2)),
        ("Draft.\n\n---\npaths:\n  - db/**\n---\n\nText.", ("misplaced-frontmatter", 3)),
        (f"\n~~~md\n{FILE}~~~\n", ("fenced-file", 2)),
        (f"````\n{FILE}\n```py\nf()\n```\n````\n", ("fenced-file", 1)),
        ("```md\n# Close it\n\n```\nf()\n```\n```\n", ("fenced-file", 1)),
        (f"Sure! Here is the rule:\n\n```markdown\n{FILE}```\n\nAnything else?", ("fenced-file", 3)),
        (FILE.removeprefix("---\n"), ("misplaced-frontmatter", 1)),
        (textwrap.indent(FILE, "  "), ("misplaced-frontmatter", 1)),
        ('+++\npaths = ["db/**"]\n+++\n\nText.', ("odd-character", 1)),
        (FILE.replace("---", "—"), ("odd-character", 1)),
        (FILE.replace(": ", "："), ("odd-character", 1)),
    ],
)
def test_hidden_frontmatter_is_a_warning(project, text, warning):
    project.write(RULE, text)
    assert warnings(project)[0] == warning


@pytest.mark.parametrize(
    "text",
    [
        "# Close it\n\n---\n\nRelease it.\n\n---\n",
        "# Close it\n\n---\nImpact: handles run out.\n---\n",
        f"# Title every page\n\n```markdown\n{FILE}```\n",
        f"Here is how a page starts:\n\n```markdown\n{HEADER}```\n",
        f"{HEADER}\n```markdown\n{FILE}```\n",
        f"# Close it\n\n<!--\n{HEADER}-->\n",
        "```sh\n# close it\nclose\n```\n",
    ],
)
def test_horizontal_rules_and_examples_are_not(project, text):
    project.write(RULE, text)
    assert warnings(project) == []
