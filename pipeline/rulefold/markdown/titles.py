"""Titles, ids and anchors for the rules of a handbook."""

import re

from rulefold.base.text import one_line
from rulefold.markdown.links import INLINE_CODE
from rulefold.model.document import Block, Document

ANCHOR = re.compile(r"""<a\s+(?:name|id)=["']([^"'<>]+)["']\s*/?>(?:\s*</a>)?|\{#([\w-]+)\}""")
"""`<a name="id"></a>` or `{#id}`."""
ITEM_NUMBER = re.compile(r"(?:\[\d+(?:\.\d+)+\]\([^)]*\)|\**\d+(?:\.\d+)+\**\s)\s*")
"""The number that opens a list item in a style guide: `[1.2](#link)`, `**1.2**` or `1.2`."""

# A link or an image, inline or by reference. The group is its text.
_LINK = re.compile(r"!?\[([^\[\]]*)\](?:\([^()]*(?:\([^()]*\))?\)|\[[^\[\]]*\])")
# A full stop in code, or in an abbreviation, ends no sentence.
_SENTENCE = re.compile(r"(?:`[^`]*+`|\b(?:e\.g|i\.e|vs|etc)\.|.)+?(?:[.!?](?=\s|$)|。|$)")
# `1.`, `1)` and `1.2 `, but not the start of `2FA` or `3.5x faster`.
_HEADING_NUMBER = re.compile(r"^\d+(?:\.\d+)*(?:\.(?!\d)|[)、]) *|^\d+(?:\.\d+)+ +")
_CODE_OR_CLUTTER = re.compile(
    rf"(?P<code>(?<!`){INLINE_CODE})"
    r"""
    | <(?P<tag>sup|sub|small)>[^<>\]]{0,200}+(?:\][(\[]|<a\s).{0,400}?</(?P=tag)>  # a link in small print
    | \[(?:[#¶§🔗⚓]\ufe0f?|permalink|:link:)?\]\(\#[^()]*+\)                     # [¶](#id)
    | <a\s[^<>]*+>\s*+(?:[#¶§🔗⚓]\ufe0f?|permalink|&para;)?\s*+</a>               # <a href="#id">¶</a>
    | <!--.{0,400}?-->
    | \{:?\ *+\#[\w-]++\ *+\}
    """,
    re.VERBOSE | re.IGNORECASE,
)
_BADGE = re.compile(r"\[!\[[^\[\]]*+\]\([^()]*+\)\]\([^()]*+\)")  # a picture that is a link
# A comment in the ways of HTML, C, MDX and Markdown, or the `import` lines of an MDX page.
_NOT_FOR_THE_READER = re.compile(
    r"""<!--|\{?/\*|//\s|\[(?://|comment)\]:|import\s[^'"]{0,500}['"]|export\s+(?:const|default)\s"""
)
_LICENCE_LINE = re.compile(r"(?i)copyright (?:\(c\)|©|\d{4})|©|SPDX-|licensed (?:under|to) ")


def preamble(document: Document) -> list[Block]:
    """The blocks that may stand above a page's title: comments such as a licence, anchors and badges."""
    found: list[Block] = []
    for block in document.blocks:
        if block.kind == "heading":  # as which Markdown reads each line of a licence in `#` comments
            goes_on = bool(found) and found[-1].kind == "heading" and found[-1].end == block.start
            belongs = block.level == 1 and (goes_on or bool(_LICENCE_LINE.match(block.text)))
        elif block.nested:  # as which it reads the starred lines of a comment in C
            belongs = bool(found) and found[0].text.startswith("/*") and "*/" not in document.lines[found[-1].end - 1]
        else:
            is_decoration = not _BADGE.sub("", ANCHOR.sub("", block.text)).strip()
            belongs = block.kind != "code" and (is_decoration or bool(_NOT_FOR_THE_READER.match(block.text.lstrip())))
        if not belongs:
            break
        found.append(block)
    return found


def topic_headings(document: Document) -> list[Block]:
    """The headings that stand in no list or quote, and are not part of the preamble."""
    above = set(preamble(document))
    return [heading for heading in document.outer_headings() if heading not in above]


def without_clutter(heading: str) -> str:
    """A heading as one line, without its permalink, anchors and comments, unless they are all that it has."""
    return one_line(_CODE_OR_CLUTTER.sub(lambda found: found["code"] or "", one_line(heading))) or one_line(heading)


def plain_title(heading: str) -> str:
    """The words of a heading that name what is below it."""
    return plain(_BADGE.sub("", without_clutter(heading))) or plain(heading)


def without_number(heading: str) -> str:
    """A heading without the number that opens it, unless the number is all that it has."""
    return _HEADING_NUMBER.sub("", heading) or heading


def anchors_in(text: str) -> list[str]:
    """The names of the anchors that an author wrote into a text."""
    return [tagged or braced for tagged, braced in ANCHOR.findall(text)]


def plain(text: str) -> str:
    """A text as one line, without anchors, and with links reduced to their text."""
    return one_line(_LINK.sub(r"\1", ANCHOR.sub("", text)))


def heading_title(text: str) -> str:
    """The title of the rule or section that a heading opens."""
    return without_number(plain_title(text))


def item_title(text: str) -> str:
    """The title of a rule that is a list item: its first sentence. It serves as the condition, so it is not cut."""
    without_anchors = ANCHOR.sub("", text).strip()
    unnumbered = ITEM_NUMBER.sub("", without_anchors, count=1)
    sentence = _SENTENCE.match(plain_title(unnumbered).replace("**", ""))
    return sentence[0].rstrip(".:：。") if sentence else ""


def github_anchor(heading: str) -> str:
    """The fragment by which GitHub links to a heading."""
    return re.sub(r"[^\w\- ]", "", plain(heading).lower()).replace(" ", "-")
