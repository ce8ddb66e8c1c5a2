"""A rule's list of sources: `Reference:` with web links and nothing else. It tells an agent nothing to do."""

import re
from collections.abc import Iterator, Sequence

from rulefold.model.document import Block

_LEAD = re.compile(r"(?i)[*_]*(?:references?|sources?|参考(?:资料|链接)?|참고)[*_]*(?:[:：][*_]*\s*|$)")
# Text and address may each hold one level of their own brackets.
_MARKDOWN_LINK = r"\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]\(https?://(?:[^\s()]|\([^\s()]*+\))++\)"
_BARE_LINK = r"<?https?://\S++"
_WEB_LINKS = re.compile(rf"(?:(?:{_MARKDOWN_LINK}|{_BARE_LINK})[\s,;|·.]*+)++")


def reference_blocks(blocks: Sequence[Block]) -> Iterator[int]:
    """The indexes of the blocks that only cite: a lead with its links, on its own line or in the list below."""
    for index, block in enumerate(blocks):
        if block.nested or block.kind == "code":
            continue
        lead = _LEAD.match(block.text)
        if not lead:
            continue
        if _WEB_LINKS.fullmatch(block.text, lead.end()):
            yield index
        elif lead.end() == len(block.text) and index + 1 < len(blocks):
            end = end_of_group(blocks, index + 1)
            if all(_is_only_links(item) for item in blocks[index + 1 : end]):
                yield from range(index, end)


def end_of_group(blocks: Sequence[Block], first: int) -> int:
    """The index after the list or quote that holds the block at `first`, or after that block if none does."""
    end = first + 1
    while end < len(blocks) and blocks[end].root == blocks[first].root:
        end += 1
    return end


def _is_only_links(block: Block) -> bool:
    return block.kind == "paragraph" and bool(_WEB_LINKS.fullmatch(block.text))
