"""One text of an author's as HTML: its headings, code and tables, with the marks that its page wants on them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from rulefold.markdown.titles import github_anchor
from rulefold.reports.site.links import PageLinks
from rulefold.reports.site.text.code import highlighted
from rulefold.reports.site.text.inline import Anchors, InlineRewriter, html_token
from rulefold.reports.site.text.marks import BlockMark

# HTML is recognised, as the compiler does, so that both see the same blocks. All of it is then replaced.
_MARKDOWN = MarkdownIt("js-default", {"html": True})
_LOWEST_HEADING_LEVEL = 6
_PARAGRAPH_TOKENS = 3  # its opening, its text and its closing
_CODE = ("fence", "code_block")
_LANGUAGE = re.compile(r"[\w+#-]*")
_VERDICT_WORDS = {"bad": "Incorrect", "good": "Correct"}
_UNMARKED = BlockMark()


@dataclass
class Article:
    """Renders one text. The texts of one page share their `anchors`."""

    links: PageLinks
    top_level: int
    """The level that the text's highest heading gets, below those of the page."""
    anchors: Anchors = field(default_factory=Anchors)
    marks: Mapping[int, BlockMark] = field(default_factory=dict)
    """By the first line of their block."""
    own_links: dict[str, Iterator[str]] = field(default_factory=dict)
    """See `InlineRewriter`."""

    def html(self, text: str) -> Markup:
        definitions: dict[str, Any] = {}
        tokens = _MARKDOWN.parse(text, definitions)
        tokens = [token for token in tokens if token.type != "html_block" or not self._mark_of(token).is_hidden]
        self._prepare_headings(tokens)
        self._mark_blocks(tokens)
        inline = InlineRewriter(self.links, self.anchors, self.own_links)
        shown = [part for token in tokens for part in self._blocks_for(token, definitions)]
        for token in shown:
            if token.children:
                token.children = inline.rewritten(token.children)
        return Markup(_MARKDOWN.renderer.render(shown, _MARKDOWN.options, {}))

    def _prepare_headings(self, tokens: list[Token]) -> None:
        """Give each heading an id, and its level on the page."""
        places = [place for place, token in enumerate(tokens) if token.type == "heading_open"]
        highest = min((_level(tokens[place]) for place in places), default=0)
        for place in places:
            opening, inline, closing = tokens[place : place + 3]
            level = min(_level(opening) - highest + self.top_level, _LOWEST_HEADING_LEVEL)
            opening.tag = closing.tag = f"h{level}"
            words = "".join(child.content for child in inline.children or () if child.type in ("text", "code_inline"))
            opening.attrs["id"] = self.anchors.claim(github_anchor(words))

    def _mark_blocks(self, tokens: list[Token]) -> None:
        """Give a class to each paragraph, heading, table or line that has a mark."""
        for place, token in enumerate(tokens):
            mark = self._mark_of(token)
            if token.type in ("paragraph_open", "heading_open", "table_open", "hr") and mark.is_removed:
                token.attrJoin("class", "removed")
            if token.type == "paragraph_open" and mark.verdict:
                following = tokens[place + _PARAGRAPH_TOKENS]
                if following.type in _CODE:  # and not, say, the end of the list that holds the label
                    token.attrJoin("class", f"label {mark.verdict}")
                    following.meta["has_label"] = True
            if token.hidden and token.attrs:  # in a tight list, a paragraph has no element to carry a mark
                token.hidden = tokens[place + _PARAGRAPH_TOKENS - 1].hidden = False

    def _blocks_for(self, token: Token, definitions: dict[str, Any]) -> list[Token]:
        """What is rendered in the place of one token."""
        mark = self._mark_of(token)
        if token.type in _CODE:
            return [html_token(_code(token, mark))]
        if token.type == "html_block":
            return _as_paragraph(token, mark, definitions)
        if token.type == "table_open":
            return [html_token(Markup('<div class="scroll" tabindex="0" role="group" aria-label="Table">')), token]
        if token.type == "table_close":
            return [token, html_token(Markup("</div>"))]
        if token.type in ("th_open", "td_open") and "style" in token.attrs:  # which the page's policy forbids
            token.attrs["class"] = str(token.attrs.pop("style")).replace("text-align:", "align-")
        return [token]

    def _mark_of(self, token: Token) -> BlockMark:
        return self.marks.get(token.map[0], _UNMARKED) if token.map else _UNMARKED


def _level(heading: Token) -> int:
    return int(heading.tag.removeprefix("h"))


def _code(block: Token, mark: BlockMark) -> Markup:
    """A block of code. An example says in words which side it shows, unless its author's label does."""
    named = _LANGUAGE.match(block.info.strip())
    removed = "removed" if mark.is_removed else ""
    html = Markup()
    if mark.verdict and not block.meta.get("has_label"):
        label = Markup('<p class="label {} {}"><strong>{}</strong></p>')
        html += label.format(mark.verdict, removed, _VERDICT_WORDS[mark.verdict])
    anchor = Markup(' id="{}"').format(mark.anchor) if mark.anchor else ""
    classes = " ".join(name for name in ("code", mark.verdict, removed) if name)
    code = highlighted(block.content, named[0] if named else "", mark.verdicts_on_lines)
    return html + Markup('<div class="{}"{}>{}</div>\n').format(classes, anchor, code)


def _as_paragraph(html_block: Token, mark: BlockMark, definitions: dict[str, Any]) -> list[Token]:
    """A block of the author's HTML as a paragraph, in which its tags are then treated as in any other."""
    opening = Markup('<p class="removed">' if mark.is_removed else "<p>")
    inside = _MARKDOWN.parseInline(html_block.content.strip(), definitions)
    return [html_token(opening), *inside, html_token(Markup("</p>\n"))]
