"""The inside of a paragraph: its links, images and anchors. Any other HTML that an author wrote is shown as text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html import unescape
from urllib.parse import unquote

from markdown_it.token import Token
from markupsafe import Markup

from rulefold.base.text import printable
from rulefold.markdown.titles import anchors_in
from rulefold.reports.site.addresses import authors_anchor
from rulefold.reports.site.links import PageLinks

_TAG_NAME = re.compile(r"</?\w+")
_ATTRIBUTE = re.compile(r"""\s(?P<name>href|src|alt)=(?P<quote>["'])(?P<value>.*?)(?P=quote)""", re.DOTALL)
_BRACED_ANCHOR = re.compile(r" *\{#([\w-]+)\}")
_DEAD_LINK = Markup('<a class="dead" title="This link leads to no file of the sources: {}">')


@dataclass
class Anchors:
    """The ids that authors' texts have taken on one page."""

    _uses: dict[str, int] = field(default_factory=dict)

    def claim(self, name: str) -> str:
        """An id for this name. A repeated one gets a number, as on GitHub."""
        wanted = anchor = authors_anchor(name)
        while anchor in self._uses:
            self._uses[wanted] += 1
            anchor = f"{wanted}-{self._uses[wanted]}"
        self._uses[anchor] = 0
        return anchor


@dataclass
class InlineRewriter:
    """Replaces the tokens that hold an author's addresses or HTML. Each `html_inline` token that it gives is ours."""

    links: PageLinks
    anchors: Anchors
    own_links: dict[str, Iterator[str]]
    """For a destination that the build wrote, the address that each link to it gets in turn."""
    _open_tags: int = 0  # the author's `<a>` tags that became ours, and are not closed yet
    _is_in_link: bool = False

    def rewritten(self, tokens: Sequence[Token]) -> list[Token]:
        result = [self._rewritten(token) for token in tokens]
        result.append(html_token(Markup("</a>") * self._open_tags, "html_inline"))
        self._open_tags, self._is_in_link = 0, False
        return result

    def _rewritten(self, token: Token) -> Token:
        html = None
        if token.type == "link_open":
            html = self._link(str(token.attrs["href"]), title=str(token.attrs.get("title", "")))
        elif token.type == "link_close":
            self._is_in_link = False
        elif token.type == "image":
            html = self._image(str(token.attrs["src"]), description=token.content)
        elif token.type == "html_inline":
            html = self._tag(token.content) or Markup('<span class="markup">{}</span>').format(token.content)
        elif token.type == "text" and (names := _BRACED_ANCHOR.findall(token.content)):
            html = self._targets(names) + _BRACED_ANCHOR.sub("", token.content)
        return token if html is None else html_token(html, "html_inline")

    def _link(self, destination: str, title: str = "") -> Markup:
        """The tag that opens a link."""
        self._is_in_link = True
        address = next(self.own_links.get(unquote(destination), iter(())), None) or self.links.address(destination)
        if not address:
            return _DEAD_LINK.format(printable(unquote(destination)))
        if title:
            return Markup('<a href="{}" title="{}">').format(address, title)
        return Markup('<a href="{}">').format(address)

    def _image(self, source: str, description: str) -> Markup:
        """An image that the sources hold is shown. Any other is only linked."""
        if copy := self.links.image(source):
            html = Markup('<img src="{}" alt="{}">').format(copy, description)
        else:
            html = Markup("Image: {}").format(description or source)
        if self._is_in_link:
            return html
        link = self._link(source) + html + Markup("</a>")
        self._is_in_link = False
        return link

    def _tag(self, written: str) -> Markup | None:
        """Our own form of an author's line break, anchor, link or image. None for any other tag."""
        opening = _TAG_NAME.match(written)
        name = opening[0].lower() if opening else ""
        attributes = {found["name"]: unescape(found["value"]) for found in _ATTRIBUTE.finditer(written)}
        if name == "<br":
            return Markup("<br>")
        if name == "<img" and "src" in attributes and self.links.address(attributes["src"]):
            return self._image(attributes["src"], attributes.get("alt", ""))
        if name == "<a" and (names := anchors_in(written)):
            self._open_tags += 1
            return self._targets(names) + Markup("<a>")
        if name == "<a" and "href" in attributes and self.links.address(attributes["href"]):
            self._open_tags += 1
            return self._link(attributes["href"])
        if name == "</a" and self._open_tags:
            self._open_tags -= 1
            self._is_in_link = False
            return Markup("</a>")
        return None

    def _targets(self, names: Sequence[str]) -> Markup:
        return Markup().join(Markup('<span id="{}"></span>').format(self.anchors.claim(name)) for name in names)


def html_token(html: Markup, kind: str = "html_block") -> Token:
    """A token that the renderer passes on as it is."""
    return Token(kind, "", 0, content=str(html))
