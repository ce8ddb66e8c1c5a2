"""A plan as TOML, which a person edits or an agent writes."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from rulefold.adoption.planning.instructions import Instructions
from rulefold.adoption.planning.items import PlanItem
from rulefold.adoption.planning.plan import AdoptionPlan
from rulefold.base.diagnostics import Position, failure
from rulefold.base.formats import encode_json, load_toml
from rulefold.base.text import decode, one_line, sha256
from rulefold.model.topic import Triggers

_HOW_TO_EDIT = """\
# A plan for `rulefold adopt --plan`. Each item goes `to` "stay", or to one of the topics.
# A topic takes any of `paths`, `whenCommand` and `intent`, which are lists, and `appliesWhen`, a sentence.
# The comments only show each item's start. Editing them changes nothing.
"""
_EXCERPT_CHARS = 110
_FENCED = re.compile(r"(?ms)^ *```+\w*\n(.*?)^ *```")
_BASIS_LINE = re.compile(r"(?m)^basis *=")


class WrittenTopic(Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    paths: str | tuple[str, ...] = ()
    when_command: str | tuple[str, ...] = ()
    intent: str | tuple[str, ...] = ()
    applies_when: str = ""

    def triggers(self) -> Triggers:
        lists = (_as_list(self.paths), _as_list(self.when_command), _as_list(self.intent))
        return Triggers(*lists, condition=one_line(self.applies_when))


class WrittenDecision(Struct, frozen=True, forbid_unknown_fields=True):
    to: str
    why: str = ""


class WrittenPlan(Struct, frozen=True, forbid_unknown_fields=True):
    basis: str
    items: dict[str, WrittenDecision]
    """By an item's number, or by a range such as `4-9`."""
    topics: dict[str, WrittenTopic] = {}


class PlanFile(NamedTuple):
    """A plan that has the right shape, but is not checked yet."""

    name: str
    text: str
    written: WrittenPlan

    @property
    def checksum(self) -> str:
        """Blind to comments and layout."""
        return sha256(encode_json(self.written))

    def at(self, pattern: str) -> Position:
        """The first line that starts with this pattern."""
        found = re.search(rf"(?m)^[ \t]*{pattern}", self.text)
        return Position(self.name, self.text.count("\n", 0, found.start() if found else 0) + 1)


def load_plan(data: bytes, name: str) -> PlanFile:
    """Read a plan. Agents put prose around theirs, so a fenced block with a plan is taken for the whole."""
    text = decode(data, name)
    fenced = [block for block in _FENCED.finditer(text) if _BASIS_LINE.search(block[1])]
    if fenced:
        text = "\n" * text.count("\n", 0, fenced[-1].start(1)) + fenced[-1][1]
    elif "basis" not in text:
        beginning = one_line(text)[:_EXCERPT_CHARS] or "(nothing)"
        raise failure("bad-plan", Position(name), f"there is no plan here, only: {beginning}")
    return PlanFile(name, text, load_toml(text.encode(), WrittenPlan, name))


def dump_plan(plan: AdoptionPlan, instructions: Instructions) -> str:
    lines = [_HOW_TO_EDIT, f'basis = "{instructions.basis}"']
    for name, triggers in plan.topics.items():
        values = {
            "paths": triggers.paths,
            "whenCommand": triggers.commands,
            "intent": triggers.intent,
            "appliesWhen": triggers.condition,
        }
        lines += ["", f"[topics.{_key(name)}]", *(f"{key} = {_value(value)}" for key, value in values.items() if value)]

    lines += ["", "[items]"]
    section = ""
    for item in instructions.items:
        if section_of(item) != section:
            section = section_of(item)
            lines += ["", f"## {_printable(section)}"]
        to, why = plan.decisions[item.number]
        lines += [f"# {_printable(excerpt(item))}", f"{item.number} = {{ to = {_value(to)}, why = {_value(why)} }}"]
    return "\n".join(lines) + "\n"


def section_of(item: PlanItem) -> str:
    return " > ".join([item.file, *(heading.text for heading in item.headings)])


def excerpt(item: PlanItem, chars: int = _EXCERPT_CHARS) -> str:
    if item.document:
        return f"The imported document {item.document}"
    text = one_line(item.text)
    return text if len(text) <= chars else f"{text[: chars - 1].rstrip()}…"


def _as_list(value: str | Sequence[str]) -> tuple[str, ...]:
    values = [value] if isinstance(value, str) else value
    return tuple(dict.fromkeys(one_line(text) for text in values))


def _key(name: str) -> str:
    return name if name.isascii() else _value(name)


def _value(value: str | Sequence[str]) -> str:
    """JSON's strings and lists are TOML's too."""
    return _printable(json.dumps(value, ensure_ascii=False))


def _printable(text: str) -> str:
    return "".join(char if char.isprintable() else " " for char in text)
