"""What a rule's page shows about each block of its text: whose example it is, and whether the contract has it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rulefold.base.settings import Examples
from rulefold.markdown.examples import verdicts
from rulefold.markdown.labels import Vocabulary, vocabulary
from rulefold.model.document import Block, Role
from rulefold.model.rule import Rule

_TABLE_TAG = re.compile(r"(?is)<(?P<tag>table|tr|td)\b|<th\b[^>]*>(?P<heading>.*?)</th>")
_TABLE_FRAME = re.compile(r"(?i)</?(?:table|thead|tbody|tr|th|td)\b[^<>]*>")
_TAG_OR_SIGN = re.compile(r"<[^<>]*>|[^\w\s<]")


class BlockMark(NamedTuple):
    """All that is special about one block."""

    is_removed: bool = False
    """Whether the contract leaves it out."""
    verdict: str = ""
    """Which side an example shows: "bad" or "good". A label right above it has the same."""
    verdicts_on_lines: tuple[tuple[int, str], ...] = ()
    """Of code that shows both sides: each line with a comment such as `// bad`, and its verdict."""
    is_hidden: bool = False
    """Whether it is markup that says nothing to a reader."""
    anchor: str = ""
    """The id to which the contract links in its place."""


def marks_by_line(rule: Rule, examples: Examples) -> dict[int, BlockMark]:
    """The mark of each block, by its first line."""
    words = vocabulary(examples)
    blocks = rule.body.blocks
    under_labels = verdicts(rule.body, rule.roles, examples)
    in_columns = _verdicts_of_columns(rule, words)

    marks: dict[int, BlockMark] = {}
    above: Block | None = None
    for block, role, under_label, in_column in zip(blocks, rule.roles, under_labels, in_columns, strict=True):
        is_table_of_examples = block.kind == "html" and (role is Role.LABEL or _only_frames_examples(block, words))
        mark = BlockMark(
            is_removed=not role.in_contract,
            is_hidden=role is Role.DIRECTIVE or is_table_of_examples,
            anchor=f"code-{block.start}" if role is Role.LONG_CODE else "",
        )
        if block.kind == "code":
            label = words.label(above) if above and above.kind == "paragraph" else None
            if above and label and label.verdict != "neutral":
                marks[above.start] = marks[above.start]._replace(verdict=label.verdict)
                mark = mark._replace(verdict=label.verdict)
            elif words.has_verdict(block):
                mark = _with_verdicts_in_comments(mark, block, words)
            else:
                mark = mark._replace(verdict=in_column or under_label)
        marks[block.start] = mark
        if role is not Role.DIRECTIVE:
            above = block
    return marks


def _with_verdicts_in_comments(mark: BlockMark, code: Block, words: Vocabulary) -> BlockMark:
    on_lines = []
    for number, line in enumerate(code.text.split("\n")):
        if found := words.verdict_in_code.search(line):
            on_lines.append((number, "bad" if found.lastgroup else "good"))
    sides = {verdict for _number, verdict in on_lines}
    if len(sides) == 1:
        return mark._replace(verdict=sides.pop())
    return mark._replace(verdicts_on_lines=tuple(on_lines))


def _verdicts_of_columns(rule: Rule, words: Vocabulary) -> Iterator[str]:
    """For each block: the verdict of its column, if it stands in an HTML table with columns such as "Bad"."""
    columns: list[str] = []
    cells_in_row = 0
    for block in rule.body.blocks:
        if block.kind == "html":
            for found in _TABLE_TAG.finditer(block.text):
                tag = (found["tag"] or "th").lower()
                if tag == "table":
                    columns = []
                elif tag == "th":
                    columns.append(_verdict_of_heading(found["heading"], words))
                else:
                    cells_in_row = cells_in_row + 1 if tag == "td" else 0
            if "</table>" in block.text.lower():
                columns = []
        yield columns[cells_in_row - 1] if 0 < cells_in_row <= len(columns) else ""


def _only_frames_examples(html: Block, words: Vocabulary) -> bool:
    """Whether HTML holds only the tags of a table, and headings such as "Bad", which its code blocks then show."""
    between_tags = _TABLE_FRAME.sub(" ", html.text).split()
    return all(words.verdict_word.fullmatch(word) for word in between_tags)


def _verdict_of_heading(html: str, words: Vocabulary) -> str:
    word = words.verdict_word.fullmatch(_TAG_OR_SIGN.sub("", html).strip())
    if not word:
        return ""
    return "bad" if word["bad"] else "good"
