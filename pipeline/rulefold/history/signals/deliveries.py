"""Which rules an agent was given in a conversation, and what it then did with them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from rulefold.files.usage_log import conversation_number, read_log
from rulefold.history.archive import ArchivedConversation
from rulefold.history.signals.checking import EditChecker
from rulefold.history.steps import ABOUT_RULES, WHOLE_SKILL, ArchivedStep, StepKind, day_of
from rulefold.model.catalog import Catalog
from rulefold.model.ref import RuleRef
from rulefold.model.rule import Rule

RuleSignal = Literal["shown", "opened", "followed", "broken", "corrected", "needed"]
_KIND_OF_AN_EVENT: dict[str, StepKind] = {"shown": "shown", "opened": "opened", "selected": "opened"}


class Deliveries:
    """A transcript shows most deliveries in their place. The others are known from the usage log and the rules."""

    def __init__(self, catalog: Catalog, rules: Mapping[RuleRef, Rule], root: str) -> None:
        self._refs = {name: [entry.ref] for entry in catalog for name in (entry.code, entry.id)}
        self._refs |= {ref: [ref] for ref in rules}
        for name, skill in catalog.skills.items():
            self._refs[RuleRef.of(name, WHOLE_SKILL)] = [entry.ref for entry in skill.enabled_rules()]
        self._always_on: dict[str, list[RuleRef]] = defaultdict(list)
        for ref, rule in rules.items():
            for agent in rule.delivery.agents_with("always"):
                self._always_on[agent].append(ref)
        self._logged: dict[str, list[tuple[str, StepKind, str]]] = defaultdict(list)
        for use in read_log(root):
            if use.event in _KIND_OF_AN_EVENT and use.subject in rules:
                self._logged[use.conversation].append((use.day, _KIND_OF_AN_EVENT[use.event], use.subject))

    def completed(self, conversation: ArchivedConversation, steps: Sequence[ArchivedStep]) -> Iterator[ArchivedStep]:
        """The steps, with one for each delivery of a rule that still exists.

        The log knows only the day. What it alone has is put at the start, so that no rule is wrongly called missing.
        """
        if not steps:
            return
        told = {(step.kind, ref) for step in steps if step.kind in ABOUT_RULES for ref in self._refs.get(step.text, ())}
        last_day = day_of(steps[-1].time)
        first_steps = {day_of(step.time): step for step in reversed(steps)}

        due: dict[int, list[tuple[StepKind, str]]] = defaultdict(list)
        for step in first_steps.values():
            due[step.number] += [("shown", ref) for ref in self._always_on[conversation.agent]]
        for day, kind, ref in self._logged[conversation_number(f"{conversation.agent}-{conversation.name}")]:
            if (kind, ref) not in told and (day in first_steps or day > last_day):
                due[first_steps.get(day, steps[0]).number].append((kind, ref))

        for step in steps:
            yield from (ArchivedStep(kind, ref, time=step.time) for kind, ref in due.get(step.number, ()))
            if step.kind in ABOUT_RULES:
                yield from (step._replace(text=ref) for ref in self._refs.get(step.text, ()))
            else:
                yield step


class Occurrence(NamedTuple):
    """A signal for a rule on a day. It counts once in a conversation."""

    rule: str
    day: str
    signal: RuleSignal


def occurrences_in(
    steps: Iterable[ArchivedStep], given: set[str], checker: EditChecker
) -> dict[Occurrence, ArchivedStep]:
    """Each with the first step that shows it. `given` has the rules that the agent had at the start."""
    given = set(given)
    found: dict[Occurrence, ArchivedStep] = {}
    for step in steps:
        if step.kind == "shown" or step.kind == "opened":
            given.add(step.text)
            found.setdefault(Occurrence(step.text, day_of(step.time), step.kind), step)
        elif step.kind == "edit" and given:
            for rule, is_kept in checker.judge(step, given).items():
                found.setdefault(Occurrence(rule, day_of(step.time), "followed" if is_kept else "broken"), step)
    return found
