"""Titles, ids and anchors for the rules of a handbook."""

import re

from rulefold.base.text import one_line

ANCHOR = re.compile(r"""<a\s+(?:name|id)=["']([^"'<>]+)["']\s*/?>(?:\s*</a>)?|\{#([\w-]+)\}""")
ITEM_NUMBER = re.compile(r"(?:\[\d+(?:\.\d+)+\]\([^)]*\)|\**\d+(?:\.\d+)+\**\s)\s*")
_LINK = re.compile(r"!?\[([^\[\]]*)\](?:\([^()]*(?:\([^()]*\))?\)|\[[^\[\]]*\])")
_SENTENCE = re.compile(r"(?:`[^`]*+`|\b(?:e\.g|i\.e|vs|etc)\.|.)+?(?:[.!?](?=\s|$)|。|$)")
_NUMBER = re.compile(r"^\d+(?:\.\d+)*(?:\.(?!\d)|[)、]) *|^\d+(?:\.\d+)+ +")


def without_number(heading: str) -> str:
    return _NUMBER.sub("", heading) or heading


def anchors_in(text: str) -> list[str]:
    return [name or braced for name, braced in ANCHOR.findall(text)]


def plain(text: str) -> str:
    """Without anchors, and with links reduced to their text."""
    return one_line(_LINK.sub(r"\1", ANCHOR.sub("", text)))


def heading_title(text: str) -> str:
    return without_number(plain(text))


def item_title(text: str) -> str:
    """A list item's first sentence. It serves as the rule's condition, so it is not cut."""
    text = plain(ITEM_NUMBER.sub("", ANCHOR.sub("", text).strip(), count=1)).replace("**", "")
    sentence = _SENTENCE.match(text)
    return sentence[0].rstrip(".:：。") if sentence else ""


def github_anchor(heading: str) -> str:
    return re.sub(r"[^\w\- ]", "", plain(heading).lower()).replace(" ", "-")
