"""The list of topics in an always-on file. It follows from the topics' frontmatter, and needs no record."""

import re
import zlib
from collections.abc import Sequence

from rulefold.agents.loading import loads_at_start
from rulefold.base.diagnostics import Position, Report
from rulefold.base.globs import abridged
from rulefold.base.text import decode, one_line
from rulefold.files.marked_blocks import TOPIC_LIST, SharedFile, find_block
from rulefold.files.project_files import ProjectFiles
from rulefold.markdown.blocks import parse_document
from rulefold.markdown.frontmatter import split_frontmatter
from rulefold.markdown.mentions import defused_line
from rulefold.markdown.regions import enclosed_lines
from rulefold.model.agents import AGENTS
from rulefold.model.topic import Topic, Triggers

HOW_TO_READ = "Read each file when its case comes up."
_SMALLEST_CUT_BYTES = min(size for agent in AGENTS.values() for size in (agent.file_bytes, agent.entry_bytes) if size)


def row_for(topic: Topic) -> str:
    return f"- {_code(topic.page)}: {when_it_applies(topic.triggers)}.\n"


def when_it_applies(triggers: Triggers) -> str:
    """Triggers in words, such as "before you run `git commit`"."""
    cases = []
    if triggers.paths:
        globs = abridged(triggers.paths)
        including = [_code(glob) for glob in globs if not glob.startswith("!")]
        excluding = [_code(glob[1:]) for glob in globs if glob.startswith("!")]
        exception = f", except {_either(excluding)}" if excluding else ""
        cases.append(f"before you edit {_either(including)}{exception}")
    if triggers.commands:
        cases.append(f"before you run {_either([_code(command) for command in triggers.commands])}")
    if triggers.intent:
        phrases = [f'"{phrase}"' for phrase in triggers.intent]
        cases.append(f"when the request says {_either(phrases)}")
    if triggers.condition:
        cases.append(_as_clause(triggers.condition))
    return defused_line(one_line("; ".join(cases)))


def files_with_lists(topics: Sequence[Topic], project: ProjectFiles) -> dict[str, list[Topic]]:
    """By real path, each file that has a list or should have one, with the topics that belong in it."""
    found: dict[str, list[Topic]] = {}
    for agent in AGENTS.values():
        for load in loads_at_start(agent, project):
            if f"{TOPIC_LIST}:start" in load.text:
                found[project.real_for_writing(load.file)] = []
    for topic in topics:
        for path in dict.fromkeys(map(project.real_for_writing, topic.listed_in)):
            found.setdefault(path, []).append(topic)
    return found


def with_list(data: bytes, topics: Sequence[Topic], path: str, project: ProjectFiles) -> bytes:
    """A file with the list of these topics. One that says the same already stays as it is, however it is formatted."""
    at = project.at(path)
    shared = find_block(data, at, TOPIC_LIST)
    if not topics:
        return shared.without_block() if shared.block else data
    start = _code(project.place_in_repository) if project.place_in_repository else "the project's root"
    rows = "".join(row_for(topic) for topic in sorted(topics, key=lambda topic: topic.page))
    text = f"## More rules\n\n{HOW_TO_READ} Paths are from {start}.\n\n{rows}"
    if shared.block and _checksum(_inside(shared.block)) == _checksum(text):
        return data
    block = f"<!-- {TOPIC_LIST}:start {_checksum(text)} -->\n\n{text}\n<!-- {TOPIC_LIST}:end -->"
    if not shared.block and len(data) + len(block) > _SMALLEST_CUT_BYTES:
        shared = _with_room_near_the_top(shared, at)
    return shared.with_block(block)


def object_to_edited_list(data: bytes, at: Position, report: Report) -> None:
    """Report an error if someone has changed the words of a file's list. Its first marker holds their checksum."""
    block = find_block(data, at, TOPIC_LIST).block
    if block and _checksum(_inside(block)) not in block.partition("\n")[0]:
        hint = "Put the change into the topic's frontmatter, then run `rulefold sync --force`."
        report.error("edited-output", at, "the list of topics was edited by hand", hint)


def _with_room_near_the_top(shared: SharedFile, at: Position) -> SharedFile:
    """Some agents cut the end off a long file, so the list goes before its first main section."""
    lines = shared.before.split("\n")
    _fields, body, body_at = split_frontmatter(decode(shared.before.encode(), at.file), at)
    document = parse_document("\n" * (body_at.line - 1) + body, at.file, at)
    enclosed = enclosed_lines(document)
    sections = [block.start for block in document.outer_headings() if block.level <= 2 and block.start not in enclosed]
    start = next((line for line in sections if 0 < line < len(lines)), None)
    if start is None:
        return shared
    blank_line = "\r\n\r\n" if "\r\n" in shared.before else "\n\n"
    return SharedFile("\n".join(lines[:start]) + "\n", " ", blank_line + "\n".join(lines[start:]))


def _inside(block: str) -> str:
    return block.partition("\n")[2].rpartition("\n")[0]


def _checksum(text: str) -> str:
    """Blind to what a formatter changes: white space, bullets and escapes."""
    words = re.sub(r"(?m)^\s*[-*+] |\\|\s", "", text)
    return f"{zlib.crc32(words.encode()):08x}"


def _as_clause(condition: str) -> str:
    """A condition such as "Adding an index." as the end of a sentence: "when adding an index"."""
    clause = condition.rstrip(". ")
    if clause[1:2].islower() or clause.startswith("A "):
        clause = clause[0].lower() + clause[1:]
    return clause if re.match(r"(?:when|whenever|if|before|after|while)\b", clause) else f"when {clause}"


def _either(choices: Sequence[str]) -> str:
    *others, last = choices
    return f"{', '.join(others)} or {last}" if others else last


def _code(text: str) -> str:
    return f"`{text.replace('`', '?')}`"
