"""What a change does to guards: every old and new example, tried under the old guards and under the new."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from rulefold.compiler.check.delivery import try_guard
from rulefold.model.delivery import Guard
from rulefold.model.ref import RuleRef

GuardsByRule = Mapping[RuleRef, Sequence[Guard]]

_STRONGEST_FIRST = ("deny", "remind", "takes too long")


class GuardTrial(Struct, frozen=True):
    """What a rule's guards do with one example, before and after a change."""

    rule: RuleRef
    example: str
    before: str
    """deny, remind, passes or takes too long."""
    after: str


class _GuardExample(NamedTuple):
    """A text to try, and the kinds of tool that it would reach. An example of a prompt has none."""

    tools: tuple[str, ...]
    text: str


def guard_trials(old: GuardsByRule, new: GuardsByRule) -> list[GuardTrial]:
    """A trial of each example that a rule has on either side, so that a loosened guard shows."""
    trials = []
    for ref in sorted({*old, *new}):
        old_guards, new_guards = old.get(ref, ()), new.get(ref, ())
        for example in _examples_of([*old_guards, *new_guards]):
            before, after = _outcome(old_guards, example), _outcome(new_guards, example)
            trials.append(GuardTrial(ref, example.text, before, after))
    return trials


def untried_guards(old: GuardsByRule, new: GuardsByRule, trials: Sequence[GuardTrial]) -> list[RuleRef]:
    """The rules whose guards catch something else now, though all their examples are treated as before."""
    shown = {trial.rule for trial in trials if trial.before != trial.after}
    kept = sorted(old.keys() & new.keys() - shown)
    return [ref for ref in kept if _what_they_catch(old[ref]) != _what_they_catch(new[ref])]


def _what_they_catch(guards: Sequence[Guard]) -> set[tuple[object, ...]]:
    return {(guard.subject, frozenset(guard.tools), guard.pattern, guard.action) for guard in guards}


def _examples_of(guards: Sequence[Guard]) -> list[_GuardExample]:
    examples = [_GuardExample(guard.tools, text) for guard in guards for text in (*guard.matches, *guard.passes)]
    return list(dict.fromkeys(examples))


def _outcome(guards: Sequence[Guard], example: _GuardExample) -> str:
    """The strongest thing that any of the guards does with the example."""
    outcomes = set()
    for guard in guards:
        if _looks_at(guard, example):
            result = try_guard(guard, example.text)
            outcomes.add(guard.action if result == "matches" else result)
    for outcome in _STRONGEST_FIRST:
        if outcome in outcomes:
            return outcome
    return "passes"


def _looks_at(guard: Guard, example: _GuardExample) -> bool:
    """Whether a guard sees the example wherever it may come: in the prompt, or in each of its tools."""
    if not example.tools:
        return not guard.tools
    return set(example.tools) <= set(guard.tools)
