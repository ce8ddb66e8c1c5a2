"""Lines that only help a reader move around one long page. Split rules have no use for them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from rulefold.compiler.split.shape import Part
from rulefold.markdown.titles import ANCHOR, heading_title
from rulefold.model.document import Block

_CONTENTS_TITLE = re.compile(r"(?i)[*_]*(?:(?:table of )?contents|toc|目录|目次|목차|índice):?[*_]*")
_CONTENTS_ENTRY = re.compile(
    r"""
    [\d.\ *_]*                          # a number, or the start of emphasis
    \[.*\] \(\#[^)]*\) [*_]*            # an in-page link
    (?: \ [-–—]\ \*\*[A-Z\ -]+\*\* )?   # an impact, as in " - **HIGH**"
    """,
    re.VERBOSE,
)
_BACK_TO_TOP = re.compile(
    r"""
    \W*
    \[ [^\]]{0,30} (?:[⬆↑🔝]|\btop\b|topo|顶部|目录|위로|トップ) [^\]]{0,30} \]   # a short text that points upwards
    \(\#[^)]*\)                                                                  # to a place in the page
    \W*
    """,
    re.VERBOSE | re.IGNORECASE,
)


class Dropped(NamedTuple):
    """A block that reaches no file, and why."""

    block: Block
    reason: str


def navigation(parts: Mapping[Part, Sequence[Block]]) -> list[Dropped]:
    """Tables of contents, links back to the top, bare anchors and separators, in the order of the page."""
    found: list[Dropped] = []
    for part, blocks in parts.items():
        found += _contents_and_links_to_top(part, blocks)
        found += _anchors_above_the_body(part, blocks)
        found += _closing_separator(blocks)
    return sorted(dict.fromkeys(found), key=lambda dropped: dropped.block.start)


def _contents_and_links_to_top(part: Part, blocks: Sequence[Block]) -> Iterator[Dropped]:
    is_rule = part.kind == "rule"
    title: Block | None = None  # the block above, if it announces a table of contents
    for _, group in groupby(blocks, lambda block: block.root):
        members = list(group)
        # In a rule, a list of in-page links without such a title is its "see also".
        if _is_list_of_in_page_links(members) and (title or not is_rule):
            if title and not is_rule:
                yield Dropped(title, "table of contents")
            yield from (Dropped(block, "table of contents") for block in members)
        else:
            for block in members:
                if block.kind != "code" and _BACK_TO_TOP.fullmatch(block.text):
                    yield Dropped(block, "back to top")
        last = members[-1]
        title = last if _CONTENTS_TITLE.fullmatch(heading_title(last.text)) else None


def _is_list_of_in_page_links(blocks: Sequence[Block]) -> bool:
    return blocks[0].nested and all(_CONTENTS_ENTRY.fullmatch(block.text) for block in blocks)


def _anchors_above_the_body(part: Part, blocks: Sequence[Block]) -> Iterator[Dropped]:
    for block in blocks:
        if block.start < part.body and block.kind != "heading" and not ANCHOR.sub("", block.text).strip():
            yield Dropped(block, "anchor")


def _closing_separator(blocks: Sequence[Block]) -> Iterator[Dropped]:
    last = next((block for block in reversed(blocks) if not _BACK_TO_TOP.fullmatch(block.text)), None)
    if last and last.kind == "rule":  # Markdown's horizontal rule
        yield Dropped(last, "separator")
