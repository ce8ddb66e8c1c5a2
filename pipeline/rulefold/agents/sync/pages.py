"""Rule text for a place outside its skill's folder: an entry file, or a native rule file."""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from msgspec import Struct

from rulefold.agents.generated_mark import generated_mark
from rulefold.base.diagnostics import Position
from rulefold.base.globs import rooted
from rulefold.base.text import encode_link, one_line, page_of
from rulefold.compiler.render.parts import whole_page
from rulefold.compiler.render.rule_page import authors_text, rule_page
from rulefold.markdown.blocks import parse_document
from rulefold.markdown.embedding import embedded, whole
from rulefold.markdown.mentions import defused, defused_line
from rulefold.model.agent import RuleFormat
from rulefold.model.build import Build
from rulefold.model.catalog import Entry
from rulefold.model.document import Document, Link

_MAY_LINK_OR_IMPORT = re.compile(r"@|\]\(|\]:|href=|src=")


@dataclass(frozen=True)
class Row:
    """A line of the router table: which file to read, and for which files and work."""

    name: str
    globs: tuple[str, ...]
    purpose: str
    path: str = ""


class BlockContent(Struct):
    """What our block in one always-on file holds."""

    rows: list[Row] = []
    triggers: dict[tuple[str, ...], list[str]] = {}
    """For each set of intent words, the files to read."""
    sections: dict[str, list[str]] = {}
    """Inlined rules by their heading, which may be empty."""
    commands: dict[tuple[str, ...], list[str]] = {}
    """For each set of command patterns, the files to read."""
    reviewed_indexes: list[str] = []
    """Those of the skills that have lazy rules which only `review` finds."""
    remarks: list[str] = []
    """Sentences on how to read the rest."""

    @property
    def has_pointers(self) -> bool:
        return bool(self.rows or self.triggers or self.commands or self.reviewed_indexes)

    def render(self) -> str:
        # Rules without a heading come first, or they would seem to stand under another's.
        sections = {"": self.sections[""], **self.sections} if "" in self.sections else self.sections
        page = "".join(f"{line}\n" for line in self._pointer_lines())
        for heading, pages in sections.items():
            page += f"\n## {_cell(heading)}\n\n" if heading else "\n"
            page += "\n".join(pages)
        return page_of([page]).lstrip("\n")

    def _pointer_lines(self) -> Iterator[str]:
        if self.has_pointers:
            yield "## Coding rules"
        if self.remarks:
            yield from ["", " ".join(self.remarks)]
        if self.rows:
            yield from ["", "Before you create or edit a file, read the matching rules.", ""]
            yield from ["| Rules | Files | For | Read |", "|---|---|---|---|"]
            for row in self.rows:
                yield f"| {_cell(row.name)} | {_code(*row.globs)} | {_cell(row.purpose)} | {_code(row.path)} |"
        if self.triggers:
            yield ""
            yield (
                "Talk, plans and reviews touch no file, yet have rules. "
                "Before you answer such a request, read these too:"
            )
            for words, paths in self.triggers.items():
                yield f"- {_cell(', '.join(words))}: {_code(*paths)}"
        if self.commands:
            yield ""
            for patterns, paths in self.commands.items():
                yield f"Before you run {_either(patterns)}, read {_code(*paths)}."
        if self.reviewed_indexes:
            yield ""
            yield (
                "After you change code, run `rulefold review --print` and follow it. "
                f"If that is not installed, scan {_code(*self.reviewed_indexes)}."
            )


def moved_page(
    build: Build, entry: Entry, home: str, destination: str, top_level: int = 0, required: Sequence[str] = ()
) -> str:
    """A rule's page, fit to stand in the file `destination` while its skill is installed in `home`.

    `required` has the paths of the rules that it requires, since bare ids mean nothing outside the skill.
    With a `top_level`, the headings start at that level.
    """
    body = authors_text(whole_page(entry.page(), build.files.get) or "", entry)
    page = rule_page(entry.title, _code(*required), body)
    if not top_level and not _MAY_LINK_OR_IMPORT.search(page):
        return page  # which spares parsing most native rules

    source = f"{home}/{entry.page()}"
    document = parse_document(page, source, Position(source))
    lines = _relinked(document, entry.page(), build, destination)
    if "@" in page:
        # Each step moves text within its lines, so the next needs it parsed again.
        document = parse_document("\n".join(lines), source, document.at)
        document = parse_document("\n".join(defused(document, lines)), source, document.at)
        lines = list(document.lines)
    text = embedded(document, lines, top_level) if top_level else whole(lines)
    return text + "\n"


def native_file(
    rule_format: RuleFormat, globs: tuple[str, ...], source: str, text: str, fields: Mapping[str, object] | None = None
) -> bytes:
    """A rule file in an agent's own format. Without globs, it is always on."""
    header = rule_format.write_header([pattern for glob in globs for pattern in rooted(glob)])
    for key in rule_format.passed_on_keys:
        if fields and fields.get(key):
            header += f"\n{key}: {json.dumps(fields[key], ensure_ascii=False)}"
    return f"---\n{header}\n---\n\n{generated_mark(source)}\n\n{text}".encode()


def _relinked(document: Document, page: str, build: Build, destination: str) -> list[str]:
    """The lines of an installed page, with its links to files of the build leading there from `destination`."""
    way_back = posixpath.relpath(f"/{posixpath.dirname(document.path)}", f"/{posixpath.dirname(destination)}")

    def new_address(link: Link) -> str | None:
        linked_file = unquote(link.destination.partition("#")[0])
        if posixpath.normpath(f"{posixpath.dirname(page)}/{linked_file}") not in build.files:
            return None
        return posixpath.normpath(f"{encode_link(way_back)}/{link.destination}")

    return list(document.relinked(new_address))


def _cell(text: str) -> str:
    """Prose for one table cell or list item."""
    return defused_line(one_line(text)).replace("|", "\\|")


def _either(patterns: Sequence[str]) -> str:
    """Command patterns as alternatives in a sentence."""
    return " or ".join(map(_code, patterns))


def _code(*paths: str) -> str:
    """Paths or globs as code spans, for a table cell or a line."""
    spans = [f"`{path.replace('`', '?')}`" for path in paths]
    return " ".join(spans).replace("|", "\\|")
