"""The new content of every file that some moves change. Text is cut by line, and never rendered again."""

import posixpath
import re
from collections.abc import Collection, Sequence
from itertools import groupby

from rulefold.adoption.adopt.moves import Move
from rulefold.adoption.planning.instructions import RULE_FOLDERS, InstructionFile, Instructions
from rulefold.adoption.planning.items import Frame, PlanItem, is_title
from rulefold.agents.topics.files import read_topics, topic_text
from rulefold.agents.topics.lists import files_with_lists, object_to_edited_list, with_list
from rulefold.base.diagnostics import Report
from rulefold.base.text import encode_link, is_external
from rulefold.markdown.titles import github_anchor
from rulefold.model.document import Document, Link

_BOM = "\ufeff"
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def rewritten_files(moves: Sequence[Move], instructions: Instructions) -> dict[str, bytes]:
    """The topics come first. Written in this order, no text is ever missing from the disk."""
    files = {move.topic.file: topic_file(move, instructions).encode() for move in moves}
    moved = [item for move in moves for item in move.items]
    moved_numbers = {item.number for item in moved}
    documents = {item.document for item in moved if item.document}
    for path, file in instructions.files.items():
        own_items = [item for item in instructions.items if item.file == path and not item.document]
        content = _what_stays(file, own_items, moved_numbers, documents)
        if content != file.data:
            files[path] = content

    report = Report()
    project = instructions.project
    topics = [*read_topics(project, Report()), *(move.topic for move in moves)]
    changed_lists = {path for move in moves for path in move.topic.listed_in}
    for path, listed in files_with_lists(topics, project).items():
        if path in changed_lists:
            content = files.get(path, project.read(path) or b"")
            object_to_edited_list(content, project.at(path), report)
            files[path] = with_list(content, listed, path, project)
    report.raise_errors()
    return files


def topic_file(move: Move, instructions: Instructions) -> str:
    if move.topic.document:
        body = f"Read `{move.topic.document}` first, unless you already have.\n"
    else:
        parts = [
            _moved_text(instructions.files[path].document, list(items), move.topic.file)
            for path, items in groupby(move.items, key=lambda item: item.file)
        ]
        body = "\n\n".join(parts) + "\n"
    return topic_text(move.topic, body, move.rule_format)


def _moved_text(document: Document, items: list[PlanItem], destination: str) -> str:
    """Some items of one file with their frames, and with links that still lead to the same places."""
    lines = document.relinked(lambda link: _address_from(destination, link, document.path))
    frames = frames_to_take(items, document)
    groups = {item.lines: item.group for item in items}
    groups.update({frame.lines: frame.lines.start for frame in frames})

    text: list[str] = []
    previous = range(0)
    for span in sorted(groups, key=lambda span: span.start):
        continues_a_tight_group = groups.get(previous) == groups[span] and lines[span.start - 1].strip()
        if text and span.start != previous.stop and not continues_a_tight_group:
            text.append("")
        text += lines[span.start : span.stop]
        previous = span
    return "\n".join(text)


def frames_to_take(items: Sequence[PlanItem], document: Document) -> set[Frame]:
    frames = {frame for item in items for frame in item.frames}
    return {frame for frame in frames if not _only_names_its_file(frame, document)}


def _only_names_its_file(frame: Frame, document: Document) -> bool:
    """True of an entry file's title, such as `# AGENTS.md` or the project's name, which says nothing of a topic."""
    if not is_title(frame, document) or document.path.startswith(RULE_FOLDERS):
        return False
    return frame.text.lower().endswith(".md") or sum(heading.level == 1 for heading in document.outer_headings()) == 1


def _address_from(destination: str, link: Link, source: str) -> str | None:
    if link.wiki or is_external(link.destination):
        return None
    target = posixpath.basename(source) + link.destination if link.destination.startswith("#") else link.destination
    way_back = posixpath.relpath(f"/{posixpath.dirname(source)}", f"/{posixpath.dirname(destination)}")
    return f"{encode_link(way_back)}/{target.removeprefix('./')}"


def _what_stays(file: InstructionFile, items: list[PlanItem], moved: Collection[int], documents: set[str]) -> bytes:
    """A file without its moved items, and without the `@` before each document that is now only pointed at."""
    text = file.data.decode()
    lines = _LINE.findall(text.removeprefix(_BOM))
    for mention, path in file.imports:
        if path in documents:
            whole_mention = rf"(?<![\w`])@(?={re.escape(mention.name)}(?![\w/-]|\.\w))"
            lines[mention.line] = re.sub(whole_mention, "", lines[mention.line])

    gone = _lines_that_go(file.document, items, moved)
    rules = {block.start for block in file.document.blocks if block.kind == "rule" and not block.nested}
    bom = _BOM if text.startswith(_BOM) else ""
    return (bom + "".join(lines[number] for number in _kept_lines(lines, gone, rules))).encode()


def _lines_that_go(document: Document, items: list[PlanItem], moved: Collection[int]) -> set[int]:
    """A frame goes with the last of its items. The title stays, and so does a heading that a link leads to."""
    anchors = {link.destination[1:].lower() for link in document.links if link.destination.startswith("#")}
    needed = {frame for item in items if item.number not in moved for frame in item.frames}
    for item in items:
        for depth, heading in enumerate(item.headings):
            if is_title(heading, document) or github_anchor(heading.text) in anchors:
                needed.update(item.headings[: depth + 1])

    gone: set[int] = set()
    for item in items:
        if item.number in moved:
            gone.update(item.lines)
            gone.update(line for frame in item.frames if frame not in needed for line in frame.lines)
    return gone


def _kept_lines(lines: list[str], gone: set[int], horizontal_rules: set[int]) -> list[int]:
    """The numbers of the other lines. Where a cut would double a blank line or a horizontal rule, one is enough."""
    kept: list[int] = []
    last_with_text = None
    is_after_a_cut = False
    for number, line in enumerate(lines):
        is_blank = not line.strip()
        doubles_a_blank = is_blank and (not kept or not lines[kept[-1]].strip())
        doubles_a_rule = number in horizontal_rules and last_with_text in horizontal_rules
        if number in gone or (is_after_a_cut and (doubles_a_blank or doubles_a_rule)):
            is_after_a_cut = True
            continue
        kept.append(number)
        if not is_blank:
            last_with_text, is_after_a_cut = number, False
    while is_after_a_cut and kept and not lines[kept[-1]].strip():
        kept.pop()
    return kept
