"""Topics: plain Markdown files of rules, which an agent reads as they are when a trigger comes up.

`adopt` moves text into them. They are never compiled or copied, so an edit takes effect at once.
"""

from dataclasses import dataclass

from msgspec import Struct

from rulefold.model.agent import RuleFormat

TOPIC_FOLDERS = (".agents/topics", "agent-topics")
"""For topics that are no agent's own rule files. The second serves where git ignores the first."""


def native_topic_folder(rule_format: RuleFormat) -> str:
    """Where topics stand that an agent loads by itself, as rule files of its own."""
    return f"{rule_format.folder}/topics"


@dataclass(frozen=True)
class Triggers:
    """When a topic applies. Any one of these is enough."""

    paths: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    intent: tuple[str, ...] = ()
    condition: str = ""


class Topic(Struct, frozen=True):
    """One such file. Paths are from the project's root."""

    file: str
    triggers: Triggers
    listed_in: tuple[str, ...]
    """The always-on files that have a row for it. Whoever reads one of them can reach it."""
    document: str = ""
    """A file of the project's that the topic only points to."""

    @property
    def page(self) -> str:
        """The file that holds the rules."""
        return self.document or self.file
