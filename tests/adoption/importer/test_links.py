"""An original's links still lead somewhere from each place that its rules are read."""

import pytest


@pytest.mark.parametrize(
    ("written", "imported"),
    [
        ("[notes](./NOTES.md)", "[notes](/pkg/NOTES.md)"),
        ('[notes](NOTES.md#top "Title")', '[notes](/pkg/NOTES.md#top "Title")'),
        ("![plan](<../docs/the plan.png>)", "![plan](/docs/the%20plan.png)"),
        ('<img src="../docs/the%20plan.png">', '<img src="/docs/the%20plan.png">'),
        ("[docs](../docs/)", "[docs](/docs)"),
        ("[notes](pkg/NOTES.md)", "[notes](/pkg/NOTES.md)"),
        ("[notes](mdc:NOTES.md)", "[notes](/NOTES.md)"),
        ("See @setup.cfg now", "See @pkg/setup.cfg now"),
        ("`[notes](./NOTES.md)` [web](https://example.com/a)", "`[notes](./NOTES.md)` [web](https://example.com/a)"),
    ],
)
def test_a_link_leads_to_the_projects_file(project, written, imported):
    for path in ("NOTES.md", "pkg/NOTES.md", "pkg/setup.cfg", "docs/the plan.png"):
        project.write(path, "Notes.\n")
    project.write("pkg/AGENTS.md", f"Read {written}.\n")
    project.run("import", ".", "--to", "skills")
    assert f"Read {imported}." in project.read("skills/project/rules/001-agents.md")
    assert "broken-link" not in project.codes("build")


def test_the_link_is_the_same_in_every_synced_file(project):
    project.write("pkg/NOTES.md", "Notes.\n")
    project.write("pkg/AGENTS.md", "Read the [notes](./NOTES.md).\n")
    project.run("import", ".", "--to", "skills")
    (project.root / "pkg/AGENTS.md").unlink()
    project.run("sync")
    pages = [data for data in project.tree().values() if b"[notes]" in data]
    assert len(pages) > 3
    assert all(b"[notes](/pkg/NOTES.md)" in page for page in pages)


def test_links_within_a_document_follow_its_sections(project):
    project.write("NOTES.md", "Notes.\n")
    project.write(
        "CLAUDE.md",
        "## Build\n\nThen [test](#test), [fast](#fast), by the [notes][n].\n\n"
        "## Test\n\n### Fast\n\nSee [above](#fast).\n\n[n]: NOTES.md\n",
    )
    project.run("import", ".", "--to", "skills")
    build = project.read("skills/project/rules/001-build.md")
    assert build.endswith("Then [test](002-test.md), [fast](002-test.md#fast), by the [notes][n].\n\n[n]: /NOTES.md\n")
    assert "[above](#fast)" in project.read("skills/project/rules/002-test.md")
    assert project.codes("build") == []
