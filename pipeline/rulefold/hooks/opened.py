"""The rules that an agent opens or packs by itself, and so need not be given."""

from __future__ import annotations

import os
import re

from rulefold.model.closure import closure
from rulefold.model.ref import RuleRef

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulefold.hooks.events import Event
    from rulefold.hooks.table import AgentTable

_COMMAND_CHARS = 4_096
_PRINTERS = ("cat", "nl", "bat", "get-content")
_FLAGS_WITH_A_VALUE = ("--maybe", "--digest", "--skill", "--receipt", "--reason")
_PAGE = r"(?<![^/\s])([^/\s]+)/(?:(?:contracts|rules)/([^/\s]+)|RULES_INDEX)\.md"


def opened_items(event: Event, paths: list[str], table: AgentTable) -> list[str]:
    """The rules and indexes whose page the agent is about to read."""
    if event.tool == "read":
        return [] if event.is_partial_read else _items_at(paths, table) + _topics_at(paths, table.root, table)
    line = event.shell_line[:_COMMAND_CHARS]
    names_a_topic = any(os.path.basename(topic) in line for topic in table.topics)
    may_pack = " pack " in line and "codes" in table.rule_set
    if not names_a_topic and not may_pack and not _items_at([line], table):  # spares loading the shell parser
        return []
    if "|" in line.replace("||", ""):  # the agent may see only a part
        return []
    from rulefold.base.programs import invocations, program_name

    opened = []
    for program, *arguments in invocations(line):
        keys = _items_at(arguments, table) + _topics_at(arguments, event.cwd, table)
        if program_name(program) in _PRINTERS:
            opened += keys
        elif program_name(program) == "sed" and (span := re.match(r"-n 1,(\d{1,9})p ", " ".join(arguments))):
            opened += [key for key in keys if _has_at_most(int(span[1]), key, table)]
        elif may_pack and "pack" in arguments and "rulefold" in f"{program} {arguments}" and ">" not in line:
            opened += _packed(arguments[arguments.index("pack") + 1 :], table)
    return opened


def _packed(arguments: list[str], table: AgentTable) -> list[str]:
    """The rules that `pack` prints whole. With a flag that may change that, none is counted."""
    names: list[str] = []
    words = iter(arguments)
    for word in words:
        flag, _, value = word.partition("=")
        if flag in _FLAGS_WITH_A_VALUE:
            value = value or next(words, "")
            if flag == "--digest" and not all(_is_current(digest, table) for digest in value.split(",")):
                return []
        elif not word.startswith("-"):
            names += word.split(",")
        elif word != "--full":
            return []

    codes = table.rule_set["codes"]
    keys = []
    for name in filter(None, names):
        span = re.fullmatch(r"([A-Z]+)(\d{1,4})(?:-\1?(\d{1,4}))?", name.upper().rstrip("!*"))
        numbers = range(int(span[2]), int(span[3] or span[2]) + 1) if span else range(0)
        keys += [codes.get(f"{span[1]}{number}", "") for number in numbers] if span else [name]
    if not all(map(table.reaches_agent, keys)):  # `pack` may refuse them all
        return []
    return list(closure(keys, table.required_by))


def _is_current(digest: str, table: AgentTable) -> bool:
    *_labels, digits = re.split("[:=]", digest.lower())
    return any(current.startswith(f"sha256:{digits}") for current in table.rule_set.get("digests", ()))


def _items_at(texts: list[str], table: AgentTable) -> list[str]:
    """The items whose installed page these texts name."""
    keys = []
    for text in texts:
        if ".md" not in text:  # spares compiling the pattern
            continue
        for skill, rule_id in re.findall(_PAGE, text):
            key = RuleRef.of(skill, rule_id) if rule_id else skill
            if table.reaches_agent(key) and f"{table.home(key)}/{skill}/" in text:
                keys.append(key)
    return keys


def _topics_at(files: list[str], folder: str, table: AgentTable) -> list[str]:
    """The topics among some files that are named from `folder`."""
    inside = os.path.join(table.root, "")
    paths = [os.path.abspath(os.path.join(folder, file)).removeprefix(inside).replace(os.sep, "/") for file in files]
    return [path for path in paths if path in table.topics and table.reaches_agent(path)]


def _has_at_most(lines: int, key: str, table: AgentTable) -> bool:
    try:
        return table.text(key).count("\n") <= lines
    except OSError:
        return False
