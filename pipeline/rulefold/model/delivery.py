"""How a rule reaches each agent, and the guards that it sets."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct

Load = Literal["skill", "always", "lazy", "never"]
GuardSubject = Literal["command", "path", "prompt"]
GuardAction = Literal["deny", "remind"]


@dataclass(frozen=True)
class Delivery:
    """A rule's loading contract. A skill has one too, which gives its rules their defaults."""

    load: Mapping[str, Load]
    """By agent, for every agent."""
    paths: tuple[str, ...] = ()
    intent: tuple[str, ...] = ()
    sections: Mapping[str, str] = field(default_factory=dict)
    """By agent: the heading that the rule is inlined under."""
    route: Mapping[str, str] = field(default_factory=dict)
    """Notes for maintainers."""
    commands: tuple[str, ...] = ()
    """The patterns of `whenCommand`."""

    @property
    def has_trigger(self) -> bool:
        return bool(self.paths or self.intent or self.commands)

    @property
    def reaches_no_agent(self) -> bool:
        return all(load == "never" for load in self.load.values())

    def agents_with(self, *loads: Load) -> list[str]:
        """The agents that load the rule in one of these ways."""
        return [agent for agent, load in self.load.items() if load in loads]


class Guard(Struct, frozen=True):
    """A pattern on which the hook denies an action, or reminds the agent of the rule."""

    subject: GuardSubject
    tools: tuple[str, ...]
    """The kinds of tool whose calls it looks at. A guard on the prompt has none."""
    pattern: str
    literal: str
    """Text that every match holds, so that the hook can skip most patterns without compiling them."""
    action: GuardAction
    message: str
    matches: tuple[str, ...]
    passes: tuple[str, ...]
