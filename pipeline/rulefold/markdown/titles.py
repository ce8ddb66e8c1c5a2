"""Titles, ids and anchors for the rules of a handbook."""

import re

from rulefold.base.text import one_line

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
    return without_number(plain(text))


def item_title(text: str) -> str:
    """The title of a rule that is a list item: its first sentence. It serves as the condition, so it is not cut."""
    without_anchors = ANCHOR.sub("", text).strip()
    unnumbered = ITEM_NUMBER.sub("", without_anchors, count=1)
    sentence = _SENTENCE.match(plain(unnumbered).replace("**", ""))
    return sentence[0].rstrip(".:：。") if sentence else ""


def github_anchor(heading: str) -> str:
    """The fragment by which GitHub links to a heading."""
    return re.sub(r"[^\w\- ]", "", plain(heading).lower()).replace(" ", "-")
