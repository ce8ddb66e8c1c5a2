"""A document's Markdown as HTML, for a reviewer. All of its own HTML stays text, and nothing is loaded."""

from collections.abc import Callable

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

_MARKDOWN = MarkdownIt("js-default").disable("image")
_PAGE_HEADING_LEVELS = 2  # the page's own headings, which stand above the document's
_LOWEST_HEADING_LEVEL = 6
_SAFE_SCHEMES = ("http:", "https:", "mailto:")

LinkResolver = Callable[[str], str | None]
"""Gives the page that a link within the rules leads to, or None when there is none."""


def as_html(text: str, leads_to: LinkResolver) -> Markup:
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            level = int(token.tag.removeprefix("h")) + _PAGE_HEADING_LEVELS
            token.tag = f"h{min(level, _LOWEST_HEADING_LEVEL)}"
        for child in token.children or ():
            if child.type == "link_open":
                _relink(child, leads_to)
    return Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def _relink(link: Token, leads_to: LinkResolver) -> None:
    address = str(link.attrs["href"])
    if address.startswith(_SAFE_SCHEMES):
        return
    if page := leads_to(address):
        link.attrs["href"] = page
    else:
        del link.attrs["href"]
