"""The text of each part of a handbook, made fit to stand in a file of its own."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from rulefold.base.diagnostics import Report
from rulefold.base.text import one_line
from rulefold.compiler.split.relink import Redirect
from rulefold.compiler.split.shape import Part
from rulefold.markdown.blocks import warn_of_unclosed_fences
from rulefold.markdown.lossless import check_page
from rulefold.markdown.titles import ANCHOR, ITEM_NUMBER
from rulefold.model.document import Block, Document, Link

_LABEL_IN_USE = re.compile(r"\[([^\[\]]+)\](?![(:])")  # brackets that neither link inline nor define a link
_BEFORE_A_MARKDOWN_ADDRESS = ("](", "]: ")


class Excerpt(NamedTuple):
    """The text of one part."""

    text: str
    definitions: list[Block]
    """The link definitions that the text uses, and that were copied to its end."""
    linked_rules: list[Part]
    """The other rules that it links to in Markdown, each once."""


def link_definitions(document: Document) -> dict[str, Block]:
    """The `[label]: address` lines by their labels, without footnotes. The first of a label wins."""
    definitions: dict[str, Block] = {}
    for block in document.blocks:
        if block.kind == "definition" and not block.nested:
            label = block.text.lstrip().removeprefix("[").partition("]:")[0]
            if not label.startswith("^"):
                definitions.setdefault(_comparable(label), block)
    return definitions


def definitions_used_in(text: str, definitions: Mapping[str, Block]) -> list[Block]:
    labels = dict.fromkeys(_comparable(label) for label in _LABEL_IN_USE.findall(text))
    return [definitions[label] for label in labels if label in definitions]


@dataclass(frozen=True)
class Excerpter:
    """Takes the parts' texts out of one handbook, and checks that none loses a block."""

    document: Document
    parts: Mapping[Part, Sequence[Block]]
    redirects: Mapping[Link, Redirect]
    definitions: Mapping[str, Block]
    """The link definitions that leave their place, to follow each text that uses them."""
    left_out: Set[Block]
    """The blocks that do not stay where they stand, those definitions included."""
    report: Report

    def excerpt(self, part: Part, start: int) -> Excerpt:
        """A part's text from the line `start` on."""
        lines = list(self._lines[start : part.end])
        kept = []
        for block in self.parts[part]:
            if block.start < start:
                continue
            end = min(block.end, part.end)  # anchors that close a paragraph have moved to the next part
            if block in self.left_out:
                lines[block.start - start : end - start] = [""] * (end - block.start)
            else:
                kept.append(block._replace(end=end))
        check_page(self.document, kept, "\n".join(lines), "the split", self.report)
        if part.kind != "rule":  # a rule's own fences are reported when it is parsed
            warn_of_unclosed_fences(replace(self.document, blocks=tuple(kept)), self.report)

        if part.is_list_item:
            lines = _out_of_its_list(lines, part.indent)
        text = "\n".join(lines).rstrip()
        definitions = definitions_used_in(text, self.definitions)
        if definitions:
            text += "\n\n" + "\n".join(self.text_of(definition) for definition in definitions)
        linked_rules = dict.fromkeys(self._linked_rules(part, [*kept, *definitions]))
        return Excerpt(text, definitions, list(linked_rules))

    def text_of(self, block: Block) -> str:
        return "\n".join(self._lines[block.start : block.end])

    @cached_property
    def _lines(self) -> tuple[str, ...]:
        addresses = {link: redirect.address for link, redirect in self.redirects.items()}
        return self.document.relinked(addresses.get)

    @cached_property
    def _rule_links_by_line(self) -> dict[int, list[tuple[Link, Part]]]:
        by_line: dict[int, list[tuple[Link, Part]]] = {}
        for link, redirect in self.redirects.items():
            is_markdown = self.document.lines[link.line].endswith(_BEFORE_A_MARKDOWN_ADDRESS, 0, link.start)
            if redirect.rule and is_markdown:
                by_line.setdefault(link.line, []).append((link, redirect.rule))
        return by_line

    def _linked_rules(self, part: Part, blocks: Iterable[Block]) -> Iterator[Part]:
        # An item's number may be a link too, but it is not in the rule's text.
        number_end = _end_of_number(self.document.lines[part.body], part.indent) if part.is_list_item else 0
        for block in blocks:
            for line in range(block.start, block.end):
                for link, rule in self._rule_links_by_line.get(line, ()):
                    is_number = line == part.body and link.start < number_end
                    if rule != part and not is_number:
                        yield rule


def _comparable(label: str) -> str:
    return one_line(label).casefold()


def _out_of_its_list(lines: Sequence[str], indent: int) -> list[str]:
    """A list item's lines without its bullet, anchors, number and indentation."""
    opening = _item_opening(lines[0], indent)
    if number := ITEM_NUMBER.match(opening):
        opening = opening[number.end() :]
    indentation = re.compile(rf"^(?: {{0,{indent}}}\t| {{1,{indent}}})")  # up to `indent` spaces, and a tab after them
    return [opening, *(indentation.sub("", line) for line in lines[1:])]


def _end_of_number(line: str, indent: int) -> int:
    """The column behind the number that a list item opens with, or 0 when it has none."""
    number = ITEM_NUMBER.match(_item_opening(line, indent))
    if not number:
        return 0
    written = number[0].rstrip()
    return line.find(written) + len(written)


def _item_opening(line: str, indent: int) -> str:
    return ANCHOR.sub("", line[indent:]).strip()
