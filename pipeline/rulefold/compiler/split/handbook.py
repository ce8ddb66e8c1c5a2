"""Split one handbook into the files of a rule folder."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from rulefold.base.diagnostics import Diagnostic, Position, Report
from rulefold.base.settings import Examples
from rulefold.compiler.split import shape
from rulefold.compiler.split.ids import Ids, order_prefix
from rulefold.compiler.split.navigation import Dropped, navigation
from rulefold.compiler.split.relink import Relinker
from rulefold.compiler.split.shape import Part, SplitLevel
from rulefold.markdown.blocks import parse_document, warn_of_unclosed_fences
from rulefold.markdown.embedding import embedded
from rulefold.markdown.frontmatter import dump_fields, read_fields, split_frontmatter
from rulefold.markdown.labels import vocabulary
from rulefold.markdown.lossless import check_page
from rulefold.markdown.titles import ANCHOR, ITEM_NUMBER, plain
from rulefold.model.document import Block, Document
from rulefold.model.keys import DELIVERY_KEYS

_SKILL_KEYS = ("title", "description", "scope", "companions", "retired", *DELIVERY_KEYS)


@dataclass(frozen=True)
class Split:
    level: SplitLevel
    files: dict[str, tuple[str, Position]]
    """Each file's text, and the handbook position that lines up its body with the source."""
    rule_paths: list[str]
    metadata: dict[str, Any]
    linked_files: list[str]
    """Files beside the handbook that it links to."""
    review_candidates: dict[str, list[str]]
    """The rules that each rule links to."""
    block_counts: Counter[str]
    """Where the source's blocks went."""
    dropped: list[tuple[Position, str, str]]
    """Position, reason and text."""
    diagnostics: tuple[Diagnostic, ...]


def split_handbook(
    text: str, at: Position, examples: Examples, files: Container[str] = (), level: SplitLevel | None = None
) -> Split:
    """`files` holds the paths of the files beside the handbook."""
    header, body, body_at = split_frontmatter(text, at)
    document = parse_document(body, "", body_at)
    is_generated = header.values.get("generator") == shape.GENERATOR and not level
    level = level or (3 if is_generated else shape.find_level(document, vocabulary(examples)))
    splitter = _Splitter(document, shape.cut(document, level, is_generated), files, is_generated)

    metadata = {"title": plain(splitter.title.text)} if splitter.title else {}
    metadata |= {key: header.values[key] for key in _SKILL_KEYS if key in header.values}
    made = dict(splitter.files())
    return Split(
        level=level,
        files=made,
        rule_paths=[f"rules/{name}" for name in splitter.file_names.values()],
        metadata=metadata,
        linked_files=sorted(splitter.relinker.linked_files),
        review_candidates=splitter.review_candidates,
        block_counts=splitter.block_counts(),
        dropped=[(document.position(block.start), reason, block.text) for block, reason in splitter.dropped],
        diagnostics=splitter.report.diagnostics,
    )


class _Splitter:
    def __init__(self, document: Document, parts: list[Part], beside: Container[str], is_generated: bool) -> None:
        self.document, self.parts, self.is_generated = document, parts, is_generated
        self.report = Report()
        self.title = shape.title_heading(document)
        self.held: dict[Part, list[Block]] = {part: [] for part in parts}
        starts = [part.start for part in parts]
        for block in document.blocks:
            self.held[parts[bisect_right(starts, block.start) - 1]].append(block)
        held = [self.held[part] for part in parts]

        self.ids: dict[str, str] = {}
        self.file_names = self._name_files()
        self.relinker = Relinker(document, parts, held, self.file_names, beside, is_generated)
        self.dropped: list[Dropped] = [] if is_generated else sorted(set(navigation(document, parts, held)), key=_line)
        # A generated handbook already keeps each definition with its rule.
        self.moved = set() if is_generated else set(self.relinker.definitions.values())
        self.unused = set(self.moved)
        self.absent = {*(block for block, _ in self.dropped), *self.moved, *filter(None, [self.title])}
        self.review_candidates: dict[str, list[str]] = {}

    def files(self) -> Iterator[tuple[str, tuple[str, Position]]]:
        for part, name in self.file_names.items():
            yield f"rules/{name}", self._rule_file(part, name)
        first = next(index for index, part in enumerate(self.parts) if part.kind != "matter")
        pages = {
            "_sections.md": self._sections(),
            "_introduction.md": [self._text(part, part.start) for part in self.parts[:first]],
            "_closing.md": [self._text(part, part.start) for part in self.parts[first:] if part.kind == "matter"],
        }
        pages["_closing.md"] += [self._source(block) for block in sorted(self.unused, key=lambda block: block.start)]
        closing_line = next((part.start for part in self.parts[first:] if part.kind == "matter"), 0)
        for name, texts in pages.items():
            if text := "\n\n".join(text.strip("\n") for text in texts if text.strip()):
                yield f"rules/{name}", (text + "\n", self.document.position(closing_line * (name == "_closing.md")))

    def block_counts(self) -> Counter[str]:
        dropped = {block for block, _ in self.dropped}
        return Counter("dropped" if b in dropped else part.kind for part in self.parts for b in self.held[part])

    def _name_files(self) -> dict[Part, str]:
        ids, names = Ids(), {}
        rules = [part for part in self.parts if part.kind == "rule"]
        for number, part in enumerate(rules, 1):
            is_exact = self.is_generated and bool(re.fullmatch(r"\w[\w .+-]*", part.name))
            rule_id = ids.take(part.name or part.title, part.section, is_exact)
            names[part] = f"{order_prefix(number, len(rules))}-{rule_id}.md"
            self.ids[names[part]] = rule_id
        return names

    def _rule_file(self, part: Part, name: str) -> tuple[str, Position]:
        values = {key: value for key, value in (("title", part.title), ("section", part.section)) if value}
        first = next((block for block in self.held[part] if block.start >= part.body), None)
        written, start, top_level = [], part.body, 0
        if first and shape.is_fields_block(first, self.document):
            written, start = first.text.split("\n")[:-1], first.end
            given = read_fields(written, self.document.position(first.start + 1)).values
            values = {key: value for key, value in values.items() if key not in given}
            written = [line for line in written if not line.startswith(f"{shape.HEADING_LEVEL_KEY}:")]
            stated = str(given.get(shape.HEADING_LEVEL_KEY))
            top_level = int(stated) if re.fullmatch("[1-6]", stated) else shape.USUAL_HEADING_LEVEL
        body = self._text(part, start)
        if self.is_generated and top_level:
            nested = parse_document(body, "", self.document.at)
            body = "\n" + embedded(nested, nested.lines, top_level)

        linked = (self.ids.get(unquote(file)) for file in re.findall(r"(?:\]\(|\]: )(\d[^)#\s]*\.md)", body))
        if others := [other for other in dict.fromkeys(linked) if other and other != self.ids[name]]:
            self.review_candidates[self.ids[name]] = others
        header = "".join(["---\n", dump_fields(values), *(f"{line}\n" for line in written), "---\n"])
        at = self.document.position(start - header.count("\n"))
        return f"{header}{body.rstrip()}\n", at._replace(line=max(at.line, 1))

    def _sections(self) -> list[str]:
        texts: dict[str, list[str]] = {part.section: [] for part in self.parts if part.kind != "matter"}
        for part in self.parts:
            if part.kind == "section":
                texts[part.section].append(self._text(part, part.body).strip("\n"))
        # The prefix shields a title that ends in a parenthesis of its own.
        return [
            f"## {number}. {title}\n" + f"**Prefix:** section-{number}\n" * ("(" in title) + "\n" + "\n\n".join(held)
            for number, (title, held) in enumerate(texts.items(), 1)
            if title
        ]

    def _text(self, part: Part, start: int) -> str:
        """A part's lines from `start` on, checked to hold each of its blocks."""
        lines = self.relinker.lines[start : part.end]
        blocks = [block for block in self.held[part] if block.start >= start]
        for block in self.absent.intersection(blocks):
            lines[block.start - start : block.end - start] = [""] * (block.end - block.start)
        kept = [block for block in blocks if block not in self.absent]
        # Anchors that close a paragraph have moved to the next part.
        kept = [block._replace(end=min(block.end, part.end)) for block in kept]
        check_page(self.document, kept, "\n".join(lines), "the split", self.report)
        if part.kind != "rule":  # a rule's own fences are reported when it is parsed
            warn_of_unclosed_fences(Document("", self.document.at, (), tuple(kept), ()), self.report)

        if part.indent:
            opening = ANCHOR.sub("", lines[0][part.indent :]).strip()
            opening = opening[number.end() :] if (number := ITEM_NUMBER.match(opening)) else opening
            unindent = re.compile(rf"^(?: {{0,{part.indent}}}\t| {{1,{part.indent}}})").sub
            lines = [opening, *(unindent("", line) for line in lines[1:])]
        text = "\n".join(lines).rstrip()
        if used := [block for block in self.relinker.definitions_for(text) if block in self.moved]:
            self.unused.difference_update(used)
            text += "\n\n" + "\n".join(map(self._source, used))
        return text

    def _source(self, block: Block) -> str:
        return "\n".join(self.relinker.lines[block.start : block.end])


def _line(dropped: Dropped) -> int:
    return dropped.block.start
