"""Every file, block and setting that a sync wants in a project."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct

from rulefold.agents.sync.record import Choices, JsonSetting
from rulefold.model.graph import Node
from rulefold.model.layout import FileMode
from rulefold.model.skill import Skill
from rulefold.model.topic import Topic

PlacementKind = Literal["inlined", "native", "row", "trigger", "command", "review", "table", "package"]
"""A "trigger" is a line for intent words, and "review" the line that asks for `rulefold review`.

A "table" is the one row that stands for all of a skill's lazy rules, and a "package" the row that leads to a
package's block.
"""


class Placement(Struct, frozen=True):
    """One place where a rule, or a pointer to a rule or skill, stands. `explain` and the checks read these."""

    subject: Node
    kind: PlacementKind
    file: str
    readers: tuple[str, ...]
    target: str = ""
    """The file that a row or line points to."""


@dataclass
class Plan:
    """What a project should hold of ours. An empty plan takes everything out. No path in it is a symlink."""

    choices: Choices = field(default_factory=Choices)
    files: dict[str, bytes] = field(default_factory=dict)
    copied: dict[str, FileMode] = field(default_factory=dict)
    """Those of `files` that must be their sources byte for byte, each with its mode."""
    gists: dict[str, str] = field(default_factory=dict)
    """Of those that are pages of the build, which has worked them out."""
    skill_folders: dict[str, Skill] = field(default_factory=dict)
    """Each folder that a skill is installed as."""
    blocks: dict[str, str] = field(default_factory=dict)
    settings: list[JsonSetting] = field(default_factory=list)
    homes: dict[tuple[str, str], str] = field(default_factory=dict)
    """For each skill and agent, the folder of skills in which the agent finds it."""
    placements: list[Placement] = field(default_factory=list)
    always_on: dict[str, str] = field(default_factory=dict)
    """Our text that agents load at start, by the file that holds it."""
    tables: dict[str, bytes] = field(default_factory=dict)
    """The tables of routes, by the path that rows give for them. `files` has them by their real paths."""
    topics: list[Topic] = field(default_factory=list)
    topic_lists: dict[str, list[Topic]] = field(default_factory=dict)
    """The topics that each file should list. An empty plan leaves such lists alone: they lead to the user's text."""
    packages: list[str] = field(default_factory=list)

    def add_setting(self, setting: JsonSetting) -> None:
        """Two agents' files may be one."""
        if setting not in self.settings:
            self.settings.append(setting)

    def home(self, skill: str, agents: Iterable[str]) -> str:
        """One folder in which these agents find a skill. Any agent can read any copy, so the first serves."""
        return min(self.homes[skill, agent] for agent in agents)

    def installed(self, page: str, agents: Iterable[str]) -> str:
        """The path in the project of a page of the build."""
        skill = page.partition("/")[0]
        return f"{self.home(skill, agents)}/{page}"
