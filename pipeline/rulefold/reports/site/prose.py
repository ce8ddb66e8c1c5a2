"""A rule's Markdown as HTML. Its own HTML stays text, and nothing is loaded from elsewhere."""

import re
from collections.abc import Container

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from rulefold.base.text import is_external
from rulefold.model import layout

_MARKDOWN = MarkdownIt("js-default").disable("image")
_LEAVES = ("paragraph_open", "heading_open", "fence", "code_block", "table_open", "hr")
_RULE_PAGE = re.compile(rf"((?:\.\./\.\./[^/]+/|\.\./)(?:{layout.RULES}|{layout.CONTRACTS})/)?([^/#]+)\.md(?:#.*)?")


def as_html(text: str, removed_lines: Container[int] = ()) -> Markup:
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        if token.type.startswith("heading"):
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"
        if token.type in _LEAVES and token.map and token.map[0] in removed_lines:
            token.attrJoin("class", "removed")
            token.hidden = False
        for link in (child for child in token.children or () if child.type == "link_open"):
            _relink(link)
    return Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def _relink(link: Token) -> None:
    """The site has a page for each rule, in the place of its full text, and no other file of the build."""
    address = str(link.attrs["href"])
    if page := _RULE_PAGE.fullmatch(address):
        link.attrs["href"] = f"./{(page[1] or '').replace(f'/{layout.CONTRACTS}/', f'/{layout.RULES}/')}{page[2]}.html"
    elif not is_external(address) or not address.startswith(("http:", "https:", "mailto:")):
        del link.attrs["href"]
