"""A page that is too long for one read is cut into parts, and `pack` puts them together again."""

from rulefold.base import limits

PARAGRAPHS = [f"Paragraph {number} says {'é' * 500}." for number in range(100)]


def test_no_page_on_the_default_path_is_cut_by_a_client(project):
    project.rule("web/long", "\n\n".join(PARAGRAPHS), impact="CRITICAL")
    project.run("build")
    assert "W1 long" in project.read("build/web/RULES_INDEX.md")
    pages = project.tree("build/web/contracts")
    assert sorted(pages) == ["long.md", "long.part2.md", "long.part3.md"]
    assert max(map(len, pages.values())) <= limits.READ_BYTES
    assert "\n\n".join(PARAGRAPHS) in project.run("pack", "W1").stdout


def test_an_authors_last_line_is_not_taken_for_a_link_to_the_next_part(project):
    body = "Read on.\n\n[This rule goes on: read the next part](https://example.com/more)"
    project.rule("web/short", body)
    project.run("build")
    assert body in project.run("pack", "W1").stdout
