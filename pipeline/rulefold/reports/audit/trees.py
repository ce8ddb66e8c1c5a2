"""Audit one set of files against another. Nothing here touches the disk."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from rulefold.base.diagnostics import Position, Report
from rulefold.base.settings import Examples, Settings
from rulefold.base.text import decode
from rulefold.files.marked_blocks import find_block
from rulefold.files.sources import is_page
from rulefold.markdown.blocks import parse_document
from rulefold.markdown.frontmatter import split_frontmatter, with_usual_keys
from rulefold.model.fields import Fields
from rulefold.model.keys import RULE_SPELLINGS
from rulefold.model.layout import rule_id_of
from rulefold.reports.audit.cues import Cues
from rulefold.reports.audit.findings import Finding
from rulefold.reports.audit.judge import judge
from rulefold.reports.audit.routing import weakened_routing
from rulefold.reports.audit.statements import Statement, read_statements

SINGLE_FILE = ""
"""The path of the file in a tree that is one file rather than a folder."""


@dataclass(frozen=True)
class Tree:
    """One side of an audit: the files of a folder by their paths, or a single file."""

    location: str
    """How messages name the folder or the single file."""
    files: Mapping[str, bytes]

    def at(self, path: str) -> Position:
        """The top of one of its files."""
        return Position("/".join(part for part in (self.location, path) if part))


class _ParsedTree(NamedTuple):
    """What the changed Markdown files of a tree say."""

    frontmatters: dict[str, Fields]
    statements: list[Statement]


def audit_trees(old: Tree, new: Tree, settings: Settings) -> list[Finding]:
    """All that the new files lost, in the order of the old ones."""
    cues = Cues.with_words(settings.audit.cues)
    untouched = {path for path, data in old.files.items() if new.files.get(path) == data}
    report = Report()
    before = _parse(old, untouched, settings.examples, report)
    after = _parse(new, untouched, settings.examples, report)
    report.raise_errors()

    found = list(judge(before.statements, after.statements, cues, new_paths=new.files, top_of_new_file=new.at))
    for was, now in _frontmatter_pairs(before.frontmatters, after.frontmatters):
        with report.collecting():
            found += weakened_routing(was, now)
    report.raise_errors()
    return sorted(dict.fromkeys(found), key=lambda item: (item.old.file, item.old.line))


def _parse(tree: Tree, untouched: Collection[str], examples: Examples, report: Report) -> _ParsedTree:
    frontmatters = {}
    statements = []
    for path, data in tree.files.items():
        if path in untouched or not (path == SINGLE_FILE or is_page(path)):
            continue
        with report.collecting():
            top = tree.at(path)
            written, body, body_at = split_frontmatter(_hand_written(data, top), top)
            unheeded = Report()  # misspelt keys are the build's to report
            frontmatters[path] = with_usual_keys(written, RULE_SPELLINGS, unheeded)
            statements += read_statements(frontmatters[path], parse_document(body, path, body_at), examples)
    return _ParsedTree(frontmatters, statements)


def _hand_written(data: bytes, at: Position) -> str:
    """A file's text without the block that `sync` keeps in it. That is blanked, so that lines keep their numbers."""
    before, block, after = find_block(decode(data, at.file).encode(), at)
    return before + "\n" * block.count("\n") + after


def _frontmatter_pairs(old: Mapping[str, Fields], new: Mapping[str, Fields]) -> Iterator[tuple[Fields, Fields]]:
    """The old and the new frontmatter of each file, also where a rule has moved within its skill."""
    moved = {_skill_and_id(path): fields for path, fields in new.items() if path not in old}
    for path, was in old.items():
        now = new.get(path) or moved.get(_skill_and_id(path))
        if now:
            yield was, now


def _skill_and_id(path: str) -> tuple[str, str]:
    """The top folder of a file, if it is in one, and the id that its name gives it."""
    *folders, _name = path.split("/")
    return folders[0] if folders else "", rule_id_of(path)
