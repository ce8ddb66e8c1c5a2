"""Rule text for a place outside its skill's folder."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from urllib.parse import unquote

from rulefold.agents.mentions import defused
from rulefold.catalog import Entry
from rulefold.diagnostics import Position
from rulefold.model import Rule, Skill
from rulefold.parse.markdown import parse_document
from rulefold.render.bodies import embedded, whole
from rulefold.render.pages import render
from rulefold.render.parts import whole_page
from rulefold.text import encode_link, one_line


@dataclass(frozen=True)
class Row:
    """A line of the router table."""

    name: str
    globs: tuple[str, ...]
    purpose: str
    path: str = ""

    def to(self, path: str) -> "Row":
        return replace(self, path=path)


def skill_row(skill: Skill) -> Row:
    return Row(skill.name, skill.delivery.paths, skill.scope or skill.description)


def table_row(skill: Skill) -> Row:
    return Row(skill.name, ("**/*",), "Which of its rules match which files.")


def rule_row(rule: Rule, entry: Entry) -> Row:
    return Row(entry.id, rule.delivery.paths, entry.applies_when)


def block(
    rows: Sequence[Row],
    triggers: Mapping[tuple[str, ...], Sequence[str]] | None = None,
    sections: Mapping[str, Sequence[str]] | None = None,
) -> str:
    return render("block", rows=rows, triggers=triggers, sections=sections or {}, cell=_cell, code=_code).lstrip("\n")


def moved(
    files: Mapping[str, bytes], path: str, home: str, destination: str, top_level: int = 0, required: Sequence[str] = ()
) -> str:
    """A page of a build that is installed in `home`, fit to stand in the file `destination`."""
    page, source = whole_page(path, files.get) or "", f"{home}/{path}"
    if required:  # bare ids mean nothing outside the skill
        page = re.sub(r"(?m)^Requires: .*", lambda _: f"Requires: {_code(*required)}", page, count=1)
    if not top_level and not re.search(r"@|\]\(|\]:|href=|src=", page):
        return page
    document = parse_document(page, source, Position(source))
    lines = list(document.lines)
    for link in reversed(document.links):
        if posixpath.normpath(f"{posixpath.dirname(path)}/{unquote(link.destination.partition('#')[0])}") in files:
            folder = posixpath.relpath(f"/{posixpath.dirname(source)}", f"/{posixpath.dirname(destination)}")
            address = posixpath.normpath(f"{encode_link(folder)}/{link.destination}")
            lines[link.line] = lines[link.line][: link.start] + address + lines[link.line][link.end :]
    if "@" in page:
        document = parse_document("\n".join(lines), source, document.at)
        document = parse_document("\n".join(defused(document, lines)), source, document.at)
        lines = list(document.lines)
    return (embedded(document, lines, top_level) if top_level else whole(lines)) + "\n"


def _cell(text: str) -> str:
    """Prose for one table cell or list item."""
    line = f"x {one_line(text)}"
    line = defused(parse_document(line, "", Position("")), [line])[0] if "@" in line else line
    return line[2:].replace("|", "\\|")


def _code(*paths: str) -> str:
    return " ".join(f"`{path.replace('`', '?')}`" for path in paths).replace("|", "\\|")
