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
from rulefold.model.keys import PROSE_KEYS

# The first three alternatives step over full stops that end nothing.
_SENTENCE_END = re.compile(
    r"""
      `[^`\n]{1,300}+`                           # inline code
    | \( (?: [^().] | \.(?!\s*\)) ){1,300}+ \)   # an aside in brackets, unless it ends in a full stop
    | \b (?:e\.g|i\.e|vs|etc|approx|cf) \.       # an abbreviation
    | (?P<end> [.!?] [)"'*_]*+ (?=\s) | [。！？] )
    """,
    re.VERBOSE,
)
_MARKUP = re.compile(
    r"""
      (?P<code> `+[^`]++`+ )       # inline code, which is kept as it is
    | \*+ | (?<!\w)_++ | _++(?!\w) # emphasis
    | </?[a-z][^<>]{0,200}+>       # an HTML tag
    | \\                           # an escape
    """,
    re.VERBOSE,
)
# A sentence is cut after about 1,500 characters, at a space if it has one. That bounds the work on each statement.
_BOUNDED_PART = re.compile(r"\S.{0,1500}(?= |$)|\S{1,1500}")
_HTML_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|\Z)")
_PLAIN_PUNCTUATION = str.maketrans("’‘“”–", "''\"\"-")

StatementKind = Literal["sentence", "heading", "code", "example"]


@dataclass(frozen=True, eq=False)
class Statement:
    """The unit that is compared: a sentence, a table row, a heading or a block of code.

    Code is an `example` when it only illustrates the rule, and `code` when it is part of it.
    """

    kind: StatementKind
    text: str
    key: str
    """What stays the same through reflowing and a change of markup."""
    path: str
    at: Position
    topic: str
    """The heading above it."""
    verdict: str = ""
    """For an example, whether it is shown as good or as bad."""

    @property
    def is_code_block(self) -> bool:
        return self.kind in ("code", "example")


def read_statements(fields: Fields, body: Document, examples: Examples) -> list[Statement]:
    """All that one file says, in its frontmatter and then in its body."""
    found = [*_frontmatter_statements(fields, body.path), *_body_statements(body, examples)]
    return [statement for statement in found if re.search(r"\w", statement.key)]


def normalise(text: str) -> str:
    """Text in lower case, without what an editor may change freely: markup, wrapping and end punctuation."""
    if text.startswith("["):
        text = ITEM_NUMBER.sub("", text, count=1)
    text = unicodedata.normalize("NFKC", plain(text))
    text = _MARKUP.sub(lambda match: match["code"] or "", text)
    return one_line(text.lower().translate(_PLAIN_PUNCTUATION)).strip(" .。!:;,")


def _frontmatter_statements(fields: Fields, path: str) -> Iterator[Statement]:
    for key in PROSE_KEYS:
        kind: StatementKind = "heading" if key == "title" else "sentence"
        value = fields.values.get(key)
        items = value if isinstance(value, list) else [value]
        for item in items:
            if isinstance(item, str):
                for _line, text in _sentences(item):
                    yield Statement(kind, text, normalise(text), path, fields.position(key), topic="")


def _body_statements(body: Document, examples: Examples) -> Iterator[Statement]:
    body, roles = classify(body, examples)
    topic = ""
    for block, role, verdict in zip(body.blocks, roles, verdicts(body, roles, examples), strict=True):
        at = body.position(block.start)
        if block.kind == "code" and not block.unclosed:
            kind: StatementKind = "example" if role is Role.EXAMPLE else "code"
            yield Statement(kind, block.text.strip(), one_line(block.text), body.path, at, topic, verdict)
        elif _asserts_nothing(block, role, examples):
            continue
        elif block.kind == "heading":
            topic = without_number(plain(block.text))
            yield Statement("heading", topic, normalise(topic), body.path, at, topic)
        else:
            for line, text in _block_sentences(block):
                yield Statement("sentence", text, normalise(text), body.path, body.position(block.start + line), topic)


def _asserts_nothing(block: Block, role: Role, examples: Examples) -> bool:
    """Whether a block is a divider, a link's definition, a list of references or a bare label such as "Bad:"."""
    if block.kind in ("rule", "definition") or role is Role.REFERENCE:
        return True
    label = vocabulary(examples).label(block)
    return label is not None and label.is_bare


def _block_sentences(block: Block) -> Iterator[tuple[int, str]]:
    """Each sentence of a block, or each row of a table, with the number of lines that come before it."""
    text = _HTML_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), block.text)
    return _table_rows(text) if block.kind == "table" else _sentences(text)


def _table_rows(text: str) -> Iterator[tuple[int, str]]:
    """A row is read as one sentence whose clauses are its cells."""
    for line, row in enumerate(text.split("\n")):
        cells = [cell.strip() for cell in row.strip("|> ").split("|")]
        for part in _BOUNDED_PART.findall("; ".join(cells)):
            yield line, part


def _sentences(text: str) -> Iterator[tuple[int, str]]:
    """Each sentence on one line, with the number of lines that come before it."""
    ends = [match.end() for match in _SENTENCE_END.finditer(text) if match["end"]]
    start = 0
    lines_before = 0
    for end in [*ends, len(text)]:
        sentence = text[start:end]
        leading_space = sentence.removesuffix(sentence.lstrip())
        for part in _BOUNDED_PART.findall(one_line(sentence)):
            yield lines_before + leading_space.count("\n"), part
        lines_before += sentence.count("\n")
        start = end
