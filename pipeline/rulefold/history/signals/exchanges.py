"""A conversation as exchanges: what the person said, and what the agent then did."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from rulefold.history.steps import ArchivedStep

_BRIEF_STEPS = 10
_BRIEF_CHARS = 1_500


@dataclass
class Exchange:
    """One turn of the person's, with all that followed before the next."""

    said: ArchivedStep
    steps: list[ArchivedStep] = field(default_factory=list)

    @property
    def edits(self) -> list[ArchivedStep]:
        return [step for step in self.steps if step.kind == "edit"]

    @property
    def commands(self) -> list[str]:
        return [step.text for step in self.steps if step.kind == "command"]

    @property
    def answers(self) -> list[str]:
        return [step.text for step in self.steps if step.kind == "agent"]

    def in_brief(self) -> "Exchange":
        """With only its last edits and commands, for one that is kept until all conversations have been read."""
        done = [step for step in self.steps if step.kind in ("edit", "command")][-_BRIEF_STEPS:]
        said, *steps = (step._replace(text=step.text[:_BRIEF_CHARS], old="") for step in (self.said, *done))
        return Exchange(said, steps)


def exchanges(steps: Iterable[ArchivedStep]) -> Iterator[Exchange]:
    """Where a conversation does not start with the person, its first exchange starts with an empty turn."""
    current = None
    for step in steps:
        if step.kind == "person":
            if current:
                yield current
            current = Exchange(step)
        else:
            current = current or Exchange(ArchivedStep("person", "", time=step.time))
            current.steps.append(step)
    if current:
        yield current
