"""What in an instruction file may name a file or a script, with the words around it."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from rulefold.base.diagnostics import Position
from rulefold.markdown.blocks import parse_document
from rulefold.markdown.frontmatter import body_offset
from rulefold.markdown.links import INLINE_CODE
from rulefold.markdown.mentions import mentions
from rulefold.model.document import Block, Document

ReferenceForm = Literal["span", "link", "import", "shell"]

_CODE_SPAN = re.compile(rf"(?s)(?<![`\\]){INLINE_CODE}")
_SHELL_LANGUAGES = ("", "bash", "console", "fish", "powershell", "sh", "shell", "shell-session", "zsh")
_END_OF_SENTENCE = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bex)(?<!\bvs)(?<!\.\.)[.!?][*_)]*\s|。")
_LINK_OPENING = re.compile(r"\[[^\[\]]*\]\($")
_REACH = 300  # characters of context on each side, so that a long paragraph takes linear time


class NearbyWords(NamedTuple):
    """The prose around a reference. Each code span in it is reduced to a single backtick."""

    before: str
    """From the start of its sentence."""
    after: str
    """To the end of its sentence."""
    lead: str
    """The line that introduces its list, table or block of code."""
    heading: str


class Reference(NamedTuple):
    """A code span, a link's destination, an import, or a whole block of shell commands."""

    form: ReferenceForm
    text: str
    line: int
    around: NearbyWords


def references_in(text: str, path: str) -> Iterator[Reference]:
    """Every reference outside the frontmatter and comments, block by block."""
    offset = body_offset(text)
    document = parse_document(text[offset:], path, Position(path, 1 + text.count("\n", 0, offset)))
    marked = _links_and_imports(document)
    heading = lead = previous = ""
    for block in document.blocks:
        if block.kind == "heading":
            heading, lead, previous = block.text, "", ""
        if block.kind == "code":
            if block.fence and block.language.lower() in _SHELL_LANGUAGES:
                around = NearbyWords("", "", previous, heading)
                yield Reference("shell", block.text, document.position(block.start + 1).line, around)
        elif block.kind != "html":
            is_introduced = block.nested or block.kind == "table"
            for lines in _passages(block):
                yield from _in_passage(document, lines, marked, lead if is_introduced else "", heading)
        if block.kind == "paragraph":
            previous = _END_OF_SENTENCE.split(_without_code(block.text[-_REACH:]))[-1]
            if not block.nested:
                lead = previous if previous.rstrip("*_").endswith(":") else ""


class _Marked(NamedTuple):
    """A reference, and the columns of its line that it takes up."""

    form: ReferenceForm
    text: str
    start: int
    end: int


def _links_and_imports(document: Document) -> dict[int, list[_Marked]]:
    by_line: dict[int, list[_Marked]] = {}
    for link in document.links:
        if not link.wiki:
            by_line.setdefault(link.line, []).append(_Marked("link", link.destination, link.start, link.end))
    for mention in mentions(document):
        by_line.setdefault(mention.line, []).append(_Marked("import", f"@{mention.name}", mention.start, mention.end))
    return by_line


def _passages(block: Block) -> list[range]:
    """The runs of lines that are read as one text: a paragraph, or each row of a table."""
    if block.kind == "table":
        return [range(number, number + 1) for number in range(block.start, block.end)]
    return [range(block.start, block.end)]


def _in_passage(
    document: Document, lines: range, marked: dict[int, list[_Marked]], lead: str, heading: str
) -> Iterator[Reference]:
    text = "\n".join(document.lines[lines.start : lines.stop])
    spans = list(_CODE_SPAN.finditer(text))
    # The same text with its code blanked, so that neither a dot nor a word in code is taken for prose.
    prose = _CODE_SPAN.sub(lambda span: "`".ljust(len(span[0]), "\0"), text).replace("\n", " ")

    def reference(form: ReferenceForm, written: str, number: int, start: int, end: int) -> Reference:
        before = _END_OF_SENTENCE.split(prose[max(start - _REACH, 0) : start].replace("\0", ""))[-1]
        after = _END_OF_SENTENCE.split(prose[end : end + _REACH].replace("\0", ""))[0]
        if form == "link":
            before, after = _LINK_OPENING.sub("", before), after.removeprefix(")")
        return Reference(form, written, document.position(number).line, NearbyWords(before, after, lead, heading))

    number, counted = lines.start, 0
    for span in spans:
        number += text.count("\n", counted, span.start())
        counted = span.start()
        is_link_text = text.startswith(("](", "]["), span.end())  # the destination says where the file is
        if not is_link_text:
            yield reference("span", " ".join(span[0].strip("`").split()), number, *span.span())

    margin = 0
    for number in lines:
        for form, written, start, end in marked.get(number, ()):
            yield reference(form, written, number, margin + start, margin + end)
        margin += len(document.lines[number]) + 1


def _without_code(text: str) -> str:
    return _CODE_SPAN.sub("`", text).replace("\n", " ")
