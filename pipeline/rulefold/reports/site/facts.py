"""What a rule's page says of it besides its text: why it matters, how agents load it, and where it came from."""

import posixpath
from pathlib import PureWindowsPath
from typing import NamedTuple

from rulefold.base.diagnostics import Position
from rulefold.base.text import one_line
from rulefold.model.delivery import Delivery, Load
from rulefold.model.fields import Fields
from rulefold.model.rule import Rule
from rulefold.model.skill import Skill

_WAYS_OF_LOADING: dict[Load, str] = {
    "always": "At the start of every conversation",
    "lazy": "When one of its triggers fires",
    "skill": "Through its skill's index",
    "never": "Never",
}


class Overridden(NamedTuple):
    """A key whose value the team's settings gave."""

    key: str
    place: str


def impact_note(rule: Rule) -> str:
    """What its author says that breaking the rule costs. The build does not check this key, so it may hold anything."""
    note = rule.fields.values.get("impactDescription")
    return one_line(note) if isinstance(note, str) else ""


def ways_of_loading(delivery: Delivery) -> dict[str, list[str]]:
    """Each way in words, with the agents that load the rule so."""
    ways = {words: delivery.agents_with(load) for load, words in _WAYS_OF_LOADING.items()}
    return {words: agents for words, agents in ways.items() if agents}


def source_folder(skill: Skill) -> str:
    """The folder in which its author keeps a skill: in the project, or else in the repository that it came from."""
    if skill.upstream:
        return skill.upstream.path
    return _without_the_machine(skill.location)


def source_file(rule: Rule, skill: Skill) -> str:
    """The file that its author edits. If the rule was cut out of a handbook, the line of its text follows."""
    written = posixpath.relpath(rule.body.at.file, skill.location)
    file = posixpath.normpath(posixpath.join(source_folder(skill), written))
    if written == rule.body.path:
        return file
    first_line = rule.body.blocks[0].start if rule.body.blocks else 0
    return f"{file}:{rule.body.position(first_line).line}"


def upstream_name(skill: Skill) -> str:
    """The source that a skill was added from. It is empty for the team's own."""
    return _without_the_machine(skill.upstream.url.removeprefix("file://")) if skill.upstream else ""


def overridden_keys(fields: Fields) -> list[Overridden]:
    return [Overridden(key, place_in_settings(position)) for key, position in fields.overridden.items()]


def place_in_settings(position: Position) -> str:
    return f"{_without_the_machine(position.file)}:{position.line}"


def _without_the_machine(path: str) -> str:
    """Of a path outside the project, only its last name. A site is shared, and is the same wherever it is made."""
    if path.startswith(("/", "../", "~")) or PureWindowsPath(path).is_absolute():
        return PureWindowsPath(path).name
    return path
