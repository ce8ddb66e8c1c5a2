"""Make a handbook's links work from its rule files: in-page links become links between those files."""

import posixpath
import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from rulefold.base.text import encode_link, is_external, slug
from rulefold.compiler.split.shape import Part
from rulefold.markdown.titles import anchors_in, github_anchor
from rulefold.model.document import Block, Document, Link

_HANDBOOK = "../HANDBOOK.md"  # where a build shows the text that is in no rule
_PAGE_OF_ANOTHER_SKILL = re.compile(r"\.\./[^/.]+/[A-Z_]+\.md$")


class Redirect(NamedTuple):
    """Where a link leads after the split."""

    address: str
    rule: Part | None = None
    """The rule that it leads to, if any."""
    file: str = ""
    """The file beside the handbook that it leads to, if any."""


@dataclass(frozen=True)
class _Destinations:
    """All that a link in the handbook may lead to."""

    by_anchor: Mapping[str, Redirect]
    by_title: Mapping[str, Redirect]
    beside: Container[str]
    is_generated: bool

    def redirect(self, link: Link, line: str) -> Redirect | None:
        """None for a link that stays as it is."""
        path, _, fragment = link.destination.partition("#")
        if link.wiki or is_external(path):
            return None
        if not path:
            return self.by_anchor.get(unquote(fragment).lower())

        file = posixpath.normpath(unquote(path))
        from_rule_folder = "../" + link.destination.removeprefix("./")
        if file in self.beside:
            return Redirect(from_rule_folder, file=file)
        if self._leads_out_of_the_folder(file):
            return Redirect(from_rule_folder)
        if file.endswith(".md"):  # handbooks that were pasted together keep links to files that are now headings
            link_text = line[: link.start].rstrip("]( ").rpartition("[")[2]
            return self.by_title.get(slug(link_text))
        return None

    def _leads_out_of_the_folder(self, file: str) -> bool:
        if self.is_generated:
            # Any other such link is one that the build could not follow, and left as it stood in the rule file.
            return _PAGE_OF_ANOTHER_SKILL.match(file) is not None
        return file.startswith("../")


def find_redirects(
    document: Document,
    parts: Mapping[Part, Sequence[Block]],
    file_names: Mapping[Part, str],
    beside: Container[str],
    is_generated: bool,
) -> dict[Link, Redirect]:
    """The links that need a new address, in the order of the page.

    `file_names` has the name of each rule's file, and `beside` the paths of the files beside the handbook.
    """
    by_title = {slug(rule.title): Redirect(name, rule) for rule, name in file_names.items()}
    destinations = _Destinations(_by_anchor(parts, file_names), by_title, beside, is_generated)
    redirects = {}
    for link in document.links:
        if redirect := destinations.redirect(link, document.lines[link.line]):
            redirects[link] = redirect
    return redirects


def _by_anchor(parts: Mapping[Part, Sequence[Block]], file_names: Mapping[Part, str]) -> dict[str, Redirect]:
    """Where each anchor of the page ends up, by its name in lower case. The first of a name wins."""
    found: dict[str, Redirect] = {}
    headings_seen: Counter[str] = Counter()
    for part, blocks in parts.items():
        for block in blocks:
            if block.kind == "code":
                continue
            anchors = anchors_in(block.text)
            if block.kind == "heading":
                anchor = github_anchor(block.text)
                repeats = headings_seen[anchor]
                anchors.append(f"{anchor}-{repeats}" if repeats else anchor)  # as GitHub numbers them
                headings_seen[anchor] += 1
            for anchor in anchors:
                found.setdefault(anchor.lower(), _redirect_to(anchor, block, part, file_names))
    return found


def _redirect_to(anchor: str, block: Block, part: Part, file_names: Mapping[Part, str]) -> Redirect:
    """An anchor that opens its part stands for the whole part."""
    opens_the_part = block.start <= part.body if part.is_list_item else block.start < part.body
    if part.kind == "rule":
        fragment = "" if opens_the_part else anchor
        return Redirect(_with_fragment(encode_link(file_names[part]), fragment), part)
    fragment = github_anchor(part.title) if opens_the_part else anchor
    return Redirect(_with_fragment(_HANDBOOK, fragment))


def _with_fragment(file: str, fragment: str) -> str:
    return f"{file}#{fragment}" if fragment else file
