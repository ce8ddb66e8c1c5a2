"""A document as the sentences that it asserts, free of its wrapping and markup."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from rulefold.base.diagnostics import Position
from rulefold.base.settings import Examples
from rulefold.base.text import one_line
from rulefold.markdown.examples import classify, verdicts
from rulefold.markdown.labels import vocabulary
from rulefold.markdown.titles import ITEM_NUMBER, plain, without_number
from rulefold.model.document import Block, Document, Role
from rulefold.model.fields import Fields

_PROSE_FIELDS = ("title", "description", "impactDescription", "appliesWhen", "scope")
_CODE_OR_END = re.compile(
    r"`[^`\n]{1,300}+`|\((?:[^().]|\.(?!\s*\))){1,300}+\)|\b(?:e\.g|i\.e|vs|etc|approx|cf)\."
    r"""|(?P<end>[.!?][)"'*_]*+(?=\s)|[。！？])"""
)
_CODE_OR_MARKUP = re.compile(r"(`+[^`]++`+)|\*+|(?<!\w)_++|_++(?!\w)|</?[a-z][^<>]{0,200}+>|\\")
_LONGEST = re.compile(r"\S.{0,1500}(?= |$)|\S{1,1500}")  # comparing two sentences is quadratic in their clauses
_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|\Z)")

StatementKind = Literal["sentence", "heading", "code", "example"]


@dataclass(frozen=True, eq=False)
class Statement:
    kind: StatementKind
    text: str
    key: str
    """What stays the same through reflowing and a change of markup."""
    path: str
    at: Position
    topic: str
    """The heading above it."""
    verdict: str = ""


def read_statements(fields: Fields, body: Document, examples: Examples) -> list[Statement]:
    found = [
        Statement("heading" if key == "title" else "sentence", text, normalise(text), body.path, at, "")
        for key in _PROSE_FIELDS
        for at, value in [(fields.position(key), fields.values.get(key))]
        for item in (value if isinstance(value, list) else [value])
        if isinstance(item, str)
        for _, text in sentences(item)
    ]
    body, roles = classify(body, examples)
    topic = ""
    for block, role, verdict in zip(body.blocks, roles, verdicts(body, roles, examples), strict=True):
        at = body.position(block.start)
        label = vocabulary(examples).label(block)
        if block.kind == "code" and not block.unclosed:
            kind: StatementKind = "example" if role is Role.EXAMPLE else "code"
            found.append(Statement(kind, block.text.strip(), one_line(block.text), body.path, at, topic, verdict))
        elif (label and label.is_bare) or role is Role.REFERENCE:
            continue
        elif block.kind == "heading":
            topic = without_number(plain(block.text))
            found.append(Statement("heading", topic, normalise(topic), body.path, at, topic))
        elif block.kind not in ("rule", "definition"):
            found += [
                Statement("sentence", text, normalise(text), body.path, body.position(block.start + line), topic)
                for line, text in _block_sentences(block)
            ]
    return [statement for statement in found if re.search(r"\w", statement.key)]


def sentences(text: str) -> Iterator[tuple[int, str]]:
    """Each sentence on one line, with the number of lines that come before it."""
    start = line = 0
    for end in [*(match.end() for match in _CODE_OR_END.finditer(text) if match["end"]), len(text)]:
        piece = text[start:end]
        first = line + piece[: len(piece) - len(piece.lstrip())].count("\n")
        yield from ((first, part) for part in _LONGEST.findall(one_line(piece)))
        start, line = end, line + piece.count("\n")


def normalise(text: str) -> str:
    text = plain(ITEM_NUMBER.sub("", text, count=1) if text.startswith("[") else text)
    text = _CODE_OR_MARKUP.sub(lambda match: match[1] or "", unicodedata.normalize("NFKC", text))
    return one_line(text.lower().translate(str.maketrans("’‘“”–", "''\"\"-"))).strip(" .。!:;,")


def _block_sentences(block: Block) -> Iterator[tuple[int, str]]:
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), block.text)
    if block.kind == "table":
        for line, row in enumerate(text.split("\n")):
            cells = "; ".join(cell.strip() for cell in row.strip("|> ").split("|"))
            yield from ((line, part) for part in _LONGEST.findall(cells))
    else:
        yield from sentences(text)
