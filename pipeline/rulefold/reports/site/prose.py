"""A rule's Markdown as HTML. Its own HTML stays text, and nothing is loaded from elsewhere."""

import re
from collections.abc import Callable, Container

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from rulefold.model import layout

_MARKDOWN = MarkdownIt("js-default").disable("image")
_BLOCKS_TO_MARK = ("paragraph_open", "heading_open", "fence", "code_block", "table_open", "hr")
_PAGE_HEADING_LEVELS = 2  # the page's own title and the column's, which stand above the rule's headings
_LOWEST_HEADING_LEVEL = 6
_SAFE_SCHEMES = ("http:", "https:", "mailto:")
# The address of a rule, from another rule's full text. The shape alone decides, so a broken link stays a link.
_RULE_ADDRESS = re.compile(
    rf"""
    (?:
        (?P<skill_folder> \.\./\.\./[^/]+/ | \.\./ )    # another skill's, or this one's
        (?:{layout.RULES}|{layout.CONTRACTS})/
    )?                                                  # absent for a file beside this one
    (?P<rule_id> [^/\#]+ ) \.md
    (?: \#.* )?
    """,
    re.VERBOSE,
)


LinkResolver = Callable[[str], str | None]
"""Gives the page that a link within the rules leads to, or None when there is none."""


def _page_on_the_site(address: str) -> str | None:
    """The site has a page for each rule, and for no other file of the build."""
    rule = _RULE_ADDRESS.fullmatch(address)
    if not rule:
        return None
    folder = f"{rule['skill_folder']}{layout.RULES}/" if rule["skill_folder"] else ""
    return f"./{folder}{rule['rule_id']}.html"


def as_html(text: str, removed_lines: Container[int] = (), leads_to: LinkResolver = _page_on_the_site) -> Markup:
    """The HTML for a column of a rule's page. Blocks that start on one of `removed_lines` are marked."""
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            level = int(token.tag.removeprefix("h")) + _PAGE_HEADING_LEVELS
            token.tag = f"h{min(level, _LOWEST_HEADING_LEVEL)}"
        if token.type in _BLOCKS_TO_MARK and _first_line(token) in removed_lines:
            token.attrJoin("class", "removed")
            token.hidden = False  # in a tight list, a paragraph would have no element to carry the mark
        for child in token.children or ():
            if child.type == "link_open":
                _relink(child, leads_to)
    return Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def _first_line(block: Token) -> int | None:
    if not block.map:
        return None
    first, _end = block.map
    return first


def _relink(link: Token, leads_to: LinkResolver) -> None:
    address = str(link.attrs["href"])
    if address.startswith(_SAFE_SCHEMES):
        return
    if page := leads_to(address):
        link.attrs["href"] = page
    else:
        del link.attrs["href"]
