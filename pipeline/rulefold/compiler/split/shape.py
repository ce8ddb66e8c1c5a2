"""Find what a rule is in this handbook, and cut it into consecutive parts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from rulefold.markdown.blocks import tokenize
from rulefold.markdown.labels import Vocabulary
from rulefold.markdown.titles import ANCHOR, ITEM_NUMBER, anchors_in, heading_title, item_title, plain
from rulefold.model.document import Block, Document

# What a generated handbook carries, so that it splits back into the same rules.
GENERATOR = "rulefold"
UNNAMED_SECTION = "Rules"
HEADING_LEVEL_KEY = "headingLevel"
USUAL_HEADING_LEVEL = 3

SplitLevel = int | Literal["list"]

_MATTER = re.compile(
    r"(?i)(?:table of )?contents|toc|abstract|introduction|preface|foreword|about(?: this \w+)?"
    r"|contribut(?:ors|ing)|authors|maintainers|credits|acknowledge?ments?|licen[cs]e|translations?"
    r"|references|resources|further reading|bibliography|changelog|amendments|in the wild"
    r"|目录|目次|목차|介绍|简介|前言|はじめに|소개|índice|introdução|introducción|tradução|traduções|参考资料|许可证"
)
_NOTE_CHARS = 300


@dataclass(frozen=True)
class Part:
    kind: Literal["matter", "section", "rule"]
    start: int
    body: int
    """The first line after its heading."""
    end: int
    title: str = ""
    section: str = ""
    name: str = ""
    """An id that the author gave it, as an anchor."""
    indent: int = 0
    """For a list item, the column of its text."""


@dataclass(frozen=True)
class _Topic:
    """A heading, and the blocks up to the next one that matters."""

    heading: Block
    blocks: list[Block]
    end: int

    @property
    def title(self) -> str:
        return heading_title(self.heading.text)

    def part(self, kind: Literal["matter", "section", "rule"], section: str = "") -> Part:
        return Part(kind, self.heading.start, self.heading.end, self.end, self.title, section)


def is_fields_block(block: Block, document: Document) -> bool:
    return bool(block.fence) and document.lines[block.start].strip("`~ ") == "yaml rule"


def title_heading(document: Document) -> Block | None:
    """The opening `#` heading, unless `#` is how this handbook marks its rules or sections."""
    headings = _headings(document)
    tops = [block for block in headings if block.level == 1 and re.search(r"\w", block.text)]
    return headings[0] if len(tops) == 1 and tops[0] is headings[0] else None


def find_level(document: Document, words: Vocabulary) -> SplitLevel:
    """The heading level with the most distinct titles, unless the examples hang on list items."""
    title = title_heading(document)
    headings = [block for block in _headings(document) if block is not title and not words.label(block)]
    titles = [heading_title(block.text).lower() for block in headings]
    repeats = Counter(titles)
    own: Counter[int] = Counter()
    for block, text in zip(headings, titles, strict=True):
        # "Reason", "Example" and the like recur in every rule: they are its parts.
        own[block.level] += 0 if _MATTER.fullmatch(text) else 1 if repeats[text] == 1 else -1
    level = max(sorted(own), key=lambda level: own[level], default=0)
    if not level or own[level] < 0:
        level = min(own, default=0)

    items = _items(document)
    numbered = sum(bool(ITEM_NUMBER.match(blocks[0].text)) for _, _, blocks in items)
    with_code = sum(any(block.kind == "code" for block in blocks) for _, _, blocks in items)
    loose_code = sum(block.kind == "code" and not block.nested for block in document.blocks)
    rich = max(numbered, with_code if with_code > 2 * loose_code else 0)
    if rich > max(1.5 * own[level], 2) or (len(items) > 1 and not level):
        return "list"
    return level or 2


def cut(document: Document, level: SplitLevel, is_generated: bool = False) -> list[Part]:
    """Parts that cover every line exactly once."""
    title = title_heading(document)
    deepest = 6 if level == "list" else level
    topics = _topics(document, [h for h in _headings(document) if h is not title and h.level <= deepest])
    if level == "list":
        parts = list(_by_items(document, topics, title))
    else:
        parts = list(_generated(document, topics) if is_generated else _by_headings(topics, level))

    start = title.end if title else 0
    if not any(part.kind == "rule" for part in parts):  # a page without structure is one rule
        parts = [Part("rule", start, start, len(document.lines), plain(title.text) if title else "")]
    return _with_anchors_moved([Part("matter", 0, 0, parts[0].start), *parts], document)


def _headings(document: Document) -> list[Block]:
    return [block for block in document.blocks if block.kind == "heading" and not block.nested]


def _topics(document: Document, headings: Sequence[Block]) -> list[_Topic]:
    ends = [*(heading.start for heading in headings[1:]), len(document.lines)]
    topics = {heading.start: _Topic(heading, [], end) for heading, end in zip(headings, ends, strict=False)}
    current = None
    for block in document.blocks:
        if block.start in topics:
            current = topics[block.start]
        elif current:
            current.blocks.append(block)
    return list(topics.values())


def _by_headings(topics: Sequence[_Topic], level: int) -> Iterator[Part]:
    matter = _matter(topics)
    section = ""
    for index, topic in enumerate(topics):
        has_children = index + 1 < len(topics) and topics[index + 1].heading.level > topic.heading.level
        if index in matter:
            yield topic.part("matter")
        elif topic.heading.level == level:
            yield topic.part("rule", section)
        elif has_children:
            section = topic.title
            yield from _section(topic, topic.blocks, topic.end)
        else:
            section = topic.title
            yield topic.part("rule", section)


def _matter(topics: Sequence[_Topic]) -> set[int]:
    """Introductions and closing matter, with their subsections. "References" amid the rules is a topic."""
    found: set[int] = set()
    outer = 7
    for index, topic in enumerate(topics):
        is_inside = topic.heading.level > outer
        has_examples = any(block.kind == "code" for block in topic.blocks)
        is_named = _MATTER.fullmatch(topic.title.strip(":： ")) and not has_examples
        if is_inside or is_named or not re.search(r"\w", topic.title):
            found.add(index)
        outer = outer if is_inside else topic.heading.level if is_named else 7
    real = [index for index in range(len(topics)) if index not in found]
    return {index for index in found if not real or not real[0] < index < real[-1]}


def _section(topic: _Topic, blocks: Sequence[Block], end: int) -> Iterator[Part]:
    """A section's own text is a note on its rules, or a rule itself when it has a list, code or length."""
    section = replace(topic.part("section", topic.title), end=end)
    prose = [block for block in blocks if not block.text.startswith("**Impact") and block.kind != "rule"]
    if sum(len(plain(block.text)) for block in prose) > _NOTE_CHARS or any(
        (block.nested or block.kind == "code") and "](#" not in block.text for block in prose
    ):
        yield replace(section, end=section.body)
        yield replace(section, kind="rule", start=section.body)
    else:
        yield section


def _generated(document: Document, topics: Sequence[_Topic]) -> Iterator[Part]:
    marked = [i for i, topic in enumerate(topics) if topic.blocks and is_fields_block(topic.blocks[0], document)]
    first = marked[0] - 1 if marked else len(topics)
    section, is_past_rules = "", False
    for index, topic in enumerate(topics):
        is_past_rules = is_past_rules or (index >= first and index > marked[-1] and topic.heading.level < 3)
        title = ANCHOR.sub("", topic.heading.text).strip()
        if index < first or is_past_rules:
            yield topic.part("matter")
        elif topic.heading.level < 3:
            section = "" if title == UNNAMED_SECTION else title
            yield topic.part("section", section)
        else:
            yield replace(topic.part("rule", section), title=title, name="".join(anchors_in(topic.heading.text)[-1:]))


def _items(document: Document) -> list[tuple[int, int, list[Block]]]:
    """Each top-level list item: its first line, the column of its text, and its blocks."""
    tokens = tokenize("\n".join(document.lines), document.at)
    spans = [token.map for token in tokens if token.type == "list_item_open" and token.level == 1 and token.map]
    item_at = {line: start for start, end in spans for line in range(start, end)}
    return [
        (start, len(re.findall(r"^\s*\S+ {0,4}", document.lines[start])[0]), list(blocks))
        for start, blocks in groupby(document.blocks, lambda block: item_at.get(block.start))
        if start is not None
    ]


def _by_items(document: Document, topics: list[_Topic], title: Block | None) -> Iterator[Part]:
    items = [item for item in _items(document) if item[2][0].kind == "paragraph"]
    numbered = [item for item in items if ITEM_NUMBER.match(ANCHOR.sub("", item[2][0].text).strip())]
    is_numbered = len(numbered) > 2
    is_bare_link = re.compile(r"\[[^\]]*\]\([^)]*\)").fullmatch
    rules = {item[0]: item for item in (numbered if is_numbered else items) if not is_bare_link(item[2][0].text)}
    if not topics:
        end = title.end if title else 0
        topics = [_Topic(Block("heading", end, end, "", end), list(document.blocks), len(document.lines))]
    matter = set() if is_numbered or not topics[0].title else _matter(topics)
    starts = [
        [] if index in matter else [block.start for block in topic.blocks if block.start in rules]
        for index, topic in enumerate(topics)
    ]
    holding = [index for index, held in enumerate(starts) if held]
    for index, (topic, held) in enumerate(zip(topics, starts, strict=True)):
        if not holding or not holding[0] <= index <= holding[-1]:
            yield topic.part("matter")
            continue
        end = held[0] if held else topic.end
        own = [block for block in topic.blocks if block.start < end]
        yield from _section(topic, own, end) if held or not own else [topic.part("rule", topic.title)]
        for start, end in zip(held, [*held[1:], topic.end], strict=False):
            _, indent, blocks = rules[start]
            yield Part("rule", start, start, end, item_title(blocks[0].text), topic.title, indent=indent)


def _with_anchors_moved(parts: list[Part], document: Document) -> list[Part]:
    """A line of anchors at the end of one part names the next."""
    for index in range(1, len(parts)):
        before, part = parts[index - 1], parts[index]
        start = line = part.start
        while line > before.body and not ANCHOR.sub("", document.lines[line - 1]).strip():
            line -= 1
            start = line if document.lines[line].strip() else start
        names = anchors_in("\n".join(document.lines[start : part.body + 1])) if part.indent else []
        readable = next((name for name in names if re.search(r"[^\W\d]{3}", name)), "")
        parts[index - 1] = replace(before, end=start)
        parts[index] = replace(part, start=start, name=part.name or readable)
    return parts
