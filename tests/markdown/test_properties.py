import re

from hypothesis import given
from hypothesis import strategies as st

from rulefold.base.diagnostics import Position, RulefoldError
from rulefold.base.settings import Settings
from rulefold.compiler.compile import compile_skills
from rulefold.files.sources import SkillFolder
from rulefold.markdown.frontmatter import split_frontmatter, with_frontmatter

AT = Position("rule.md")
YAML_PIECES = ["- ", ": ", " #", "---", "'", '"', "[", "]", "{", "}", "*", "&a", "|", ">", "\n", " ", ",", "\\", "no"]
YAML_PIECES += ["“", "”", "’", "\u00a0", "\u200b"]
MARKDOWN_PIECES = [
    *("\n", "\n\n", "# ", "## ", "### ", "- ", "1. ", "> ", "    ", "\t", "```", "~~~", "---\n", "===", "|", "Text"),
    *("**Bad:**", "**Good:**", "<!-- keep -->", "<!-- example -->", "<table><th>Bad</th>", "</table>", "Reference:"),
    *("[a](#a)", "[a]: b.md", "[[rule]]", '<a name="a"></a>', "title: ", "tags: ", "```yaml rule\n", "1.1 "),
    *("###\u00a0", "-\u200b", "\u00a0", "<<<<<<< HEAD\n", "=======\n", ">>>>>>> main\n"),
]


def made_of(pieces, size):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=size).map("".join)


def build(path, text):
    return compile_skills([SkillFolder("io", "io", {path: text.encode()})], Settings()).files


values = made_of(YAML_PIECES, 8)
fields = st.dictionaries(
    st.sampled_from(["title", "appliesWhen", "tags", "paths", "custom"]), values | st.lists(values, max_size=3)
)


@given(fields)
def test_frontmatter_reads_back_as_it_was_written(written):
    read, body, _ = split_frontmatter(with_frontmatter(written, "Body.\n"), AT)
    assert (read.values, body.strip()) == (written, "Body.")


@given(st.from_regex(r"[`@%*!a-z][ -~]{0,30}[a-z`]", fullmatch=True))
def test_a_typed_title_is_never_cut(title):
    assert split_frontmatter(f"---\ntitle: {title}\n---\n", AT)[0].values == {"title": title}


@given(
    st.sampled_from(["rules/rule.md", "HANDBOOK.md", "SKILL.md"]),
    made_of(MARKDOWN_PIECES, 30) | made_of([*YAML_PIECES, "\ntags: "], 15).map("---\ntitle: {}\n---\n".format),
)
def test_any_text_gives_a_build_or_a_diagnostic(path, text):
    try:
        assert "io/SKILL.md" in build(path, text)
    except RulefoldError as error:
        assert error.diagnostics
        for found in error.diagnostics:
            assert found.file == f"io/{path}" and found.line >= 1
            assert found.code != "lost-block"


PROSE = ["Say P{}.", "This is P{}.", "- P{}", "> P{}", "## P{}", "**Note:** P{}", "**Bad:** P{}", "| P{} |\n|---|"]
OTHER = ["**Bad:**", "## Good", "---", "<!-- keep -->", "```\nf()\n```", "Reference: https://example.com"]
EXAMPLE = "**Incorrect:**\n\n```\nleak()\n```"


@given(st.lists(st.sampled_from([*PROSE, *OTHER, EXAMPLE]), max_size=15))
def test_a_contract_keeps_every_prose_block_in_order(blocks):
    body = "\n\n".join(block.format(number) for number, block in enumerate(blocks))
    contract = build("rules/rule.md", f"---\ntitle: Rule\n---\n{body}\n")["io/contracts/rule.md"].decode()
    assert re.findall(r".*P\d+.*", contract) == re.findall(r".*P\d+.*", body)
    assert contract.count("leak()") == body.count(f"<!-- keep -->\n\n{EXAMPLE}")
