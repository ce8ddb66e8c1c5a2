"""Titles, ids and anchors for the rules of a handbook."""

import re

from rulefold.parse.sections import without_number
from rulefold.text import one_line, slug

ANCHOR = re.compile(r"""<a\s+(?:name|id)=["']([^"'<>]+)["']\s*/?>(?:\s*</a>)?|\{#([\w-]+)\}""")
ITEM_NUMBER = re.compile(r"(?:\[\d+(?:\.\d+)+\]\([^)]*\)|\**\d+(?:\.\d+)+\**\s)\s*")
_LINK = re.compile(r"!?\[([^\[\]]*)\](?:\([^()]*(?:\([^()]*\))?\)|\[[^\[\]]*\])")
_SENTENCE = re.compile(r"(?:`[^`]*+`|\b(?:e\.g|i\.e|vs|etc)\.|.)+?(?:[.!?](?=\s|$)|。|$)")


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


def order_prefix(number: int, total: int) -> str:
    """What keeps rule files in order. An id starts after groups of at most three digits."""
    return f"{number:03}" if total < 1000 else f"{number // 1000:02}-{number % 1000:03}"


class Ids:
    """Ids come from titles, never positions, so that adding a rule renames no other."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def take(self, name: str, section: str, is_exact: bool = False) -> str:
        base = name if is_exact else slug(name, 50) or "rule"
        if re.match(r"\d{1,3}[-_. ]", base):  # it would read as an order number
            base = f"rule-{base}"
        if base.casefold() in self._uses and section:
            base = f"{slug(section, 12)}-{base}".strip("-")
        candidate = base
        while candidate.casefold() in self._uses:
            self._uses[base.casefold()] += 1
            candidate = f"{base}-{self._uses[base.casefold()]}"
        self._uses[candidate.casefold()] = 1
        return candidate
