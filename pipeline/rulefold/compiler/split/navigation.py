"""Lines that only help a reader move around one long page. Split rules have no use for them."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from rulefold.compiler.split.shape import Part
from rulefold.markdown.titles import ANCHOR, heading_title
from rulefold.model.document import Block, Document

_CONTENTS = re.compile(r"(?i)[*_]*(?:(?:table of )?contents|toc|目录|目次|목차|índice):?[*_]*")
_CONTENTS_ENTRY = re.compile(r"[\d. *_]*\[.*\]\(#[^)]*\)[*_]*(?: [-–—] \*\*[A-Z -]+\*\*)?")
_BACK_TO_TOP = re.compile(
    r"(?i)\W*\[[^\]]{0,30}(?:[⬆↑🔝]|\btop\b|topo|顶部|目录|위로|トップ)[^\]]{0,30}\]\(#[^)]*\)\W*"
)


class Dropped(NamedTuple):
    block: Block
    reason: str


def navigation(document: Document, parts: Sequence[Part], held: Sequence[list[Block]]) -> Iterator[Dropped]:
    for part, blocks in zip(parts, held, strict=True):
        is_rule = part.kind == "rule"
        previous: Block | None = None
        for _, group in groupby(blocks, lambda block: block.root):
            members = list(group)
            first = members[0]
            is_titled = previous is not None and bool(_CONTENTS.fullmatch(heading_title(previous.text)))
            # In a rule, a list of in-page links is its "see also".
            if first.nested and (is_titled or not is_rule) and all(_CONTENTS_ENTRY.fullmatch(b.text) for b in members):
                title = [previous] if previous and is_titled and not is_rule else []
                yield from (Dropped(block, "table of contents") for block in (*title, *members))
            else:
                yield from (
                    Dropped(b, "back to top") for b in members if b.kind != "code" and _BACK_TO_TOP.fullmatch(b.text)
                )
            previous = members[-1]

        for block in blocks:
            if block.start < part.body and block.kind != "heading" and not ANCHOR.sub("", block.text).strip():
                yield Dropped(block, "anchor")
        last = next((block for block in reversed(blocks) if not _BACK_TO_TOP.fullmatch(block.text)), None)
        if last and last.kind == "rule":
            yield Dropped(last, "separator")
