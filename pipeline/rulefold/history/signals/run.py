"""Go through a project's archived conversations, and collect what they say of each rule."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import get_args

from msgspec.structs import replace

from rulefold.agents.sync.choices import choices_for
from rulefold.base import progress
from rulefold.base.diagnostics import Diagnostic, RulefoldError
from rulefold.base.settings import FILE_NAME, Settings
from rulefold.files.project_files import ProjectFiles
from rulefold.history.archive import (
    ArchivedConversation,
    conversations_of,
    last_time,
    opened_archive,
    steps_of,
)
from rulefold.history.objections import Objection, is_a_rebuke, objection
from rulefold.history.scope import ProjectScope
from rulefold.history.search import HistoryPassage, excerpt
from rulefold.history.signals import advice
from rulefold.history.signals.changes import RuleChange, as_advice
from rulefold.history.signals.checking import EditChecker
from rulefold.history.signals.deliveries import Deliveries, Occurrence, RuleSignal, occurrences_in
from rulefold.history.signals.exchanges import Exchange, exchanges
from rulefold.history.signals.fitting import best_fit
from rulefold.history.signals.recurring import CorrectionGroup, UnmatchedCorrection, recurring
from rulefold.history.signals.results import DaySignals, HistorySignals, RuleCandidate, RuleSignals
from rulefold.history.signals.rule_texts import RuleTexts
from rulefold.history.steps import ABOUT_RULES, ArchivedStep, day_of
from rulefold.model.build import Build
from rulefold.model.catalog import Catalog
from rulefold.model.rule import Rule
from rulefold.selection.review.ignored import ignored_globs

_LAPSES = ("broken", "corrected")


def history_signals(
    project: ProjectFiles, settings: Settings, build: Build | None, since: int = 0
) -> tuple[HistorySignals | None, list[Diagnostic]]:
    """None where the archive has nothing of the project. One that cannot be used is only warned of.

    Without a build there are no rules, and so only candidates. What happened before `since` is not counted.
    """
    scope = ProjectScope(project.root)
    has_hooks = choices_for(project, settings).hooks
    ignored = ignored_globs(settings, project.root)
    try:
        with opened_archive() as archive:
            conversations = conversations_of(archive, scope.name)
            if not conversations:
                return None, []
            collector = _SignalCollector(build, scope, ignored, has_hooks, since)
            parents = {conversation.forked_from for conversation in conversations}
            wanted = [one for one in conversations if one.id in parents or last_time(archive, one.id) >= since]
            for conversation in progress.counted(wanted, "reading conversations", at_least=200):
                own = _steps_from_the_root(archive, conversation, scope)
                whole = (
                    _steps_from_the_root(archive, conversation, scope, with_copies=True)
                    if conversation.forked_from
                    else own
                )
                collector.add(conversation, own, copied=whole[: len(whole) - len(own)])
    except RulefoldError as error:
        return None, [replace(found, severity="warning") for found in error.diagnostics]
    return collector.results(), []


def _steps_from_the_root(
    archive: sqlite3.Connection, conversation: ArchivedConversation, scope: ProjectScope, with_copies: bool = False
) -> list[ArchivedStep]:
    """With their files named as rules name them."""
    return [step._replace(file=scope.from_root(step.file)) for step in steps_of(archive, conversation.id, with_copies)]


class _SignalCollector:
    def __init__(
        self, build: Build | None, scope: ProjectScope, ignored: Sequence[str], has_hooks: bool, since: int
    ) -> None:
        catalog = build.catalog if build else Catalog([])
        self.rules = build.rules if build else {}
        self.upstream = {skill.name for skill in build.skills if skill.upstream} if build else set()
        self.deliveries = Deliveries(catalog, self.rules, scope.root)
        self.checker = EditChecker(catalog, ignored)
        self.texts = RuleTexts({ref: _text_of(rule) for ref, rule in self.rules.items()})
        self.has_hooks = has_hooks
        self.since = since

        self.conversations = 0
        self.counts: dict[str, Counter[tuple[str, RuleSignal]]] = defaultdict(Counter)
        self.missed: dict[str, list[HistoryPassage]] = defaultdict(list)
        self.lapses: dict[str, list[HistoryPassage]] = defaultdict(list)
        self.changes: dict[str, Counter[RuleChange]] = defaultdict(Counter)
        self.unmatched: list[UnmatchedCorrection] = []
        self._first_given: dict[int | None, dict[str, int]] = {}
        """By conversation and rule: when the agent got it. A fork starts with what its parent had by then."""

    def add(
        self, conversation: ArchivedConversation, own: Sequence[ArchivedStep], copied: Sequence[ArchivedStep]
    ) -> None:
        """What a fork has copied was counted for its parent. But its first own turn may correct the last of that."""
        steps = list(self.deliveries.completed(conversation, own))
        of_the_parent = self._first_given.get(conversation.forked_from, {})
        first_given = {ref: time for ref, time in of_the_parent.items() if steps and time <= steps[0].time}
        inherited = set(first_given)
        for step in steps:
            if step.kind in ABOUT_RULES:
                first_given.setdefault(step.text, step.time)
        self._first_given[conversation.id] = first_given
        if not steps or steps[-1].time < self.since:
            return

        self.conversations += 1
        found = occurrences_in(steps, inherited, self.checker)
        given = set(inherited)
        for work, reply in pairwise(exchanges([*_last_exchange(copied), *steps])):
            given.update(step.text for step in work.steps if step.kind in ABOUT_RULES)
            if reply.said.time >= self.since and (occurrence := self._correction(conversation, work, reply, given)):
                found.setdefault(occurrence, reply.said)

        lapses = {(rule, day) for rule, day, signal in found if signal in _LAPSES}
        for (ref, day, signal), step in found.items():
            if day < day_of(self.since) or (signal == "followed" and (ref, day) in lapses):
                continue
            self.counts[ref][day, signal] += 1
            if signal == "needed":
                self.missed[ref].append(_as_evidence(step, conversation))
            elif signal in _LAPSES:
                self.lapses[ref].append(_as_evidence(step, conversation))

    def _correction(
        self, conversation: ArchivedConversation, work: Exchange, reply: Exchange, given: set[str]
    ) -> Occurrence | None:
        """If the person corrects the agent for a rule. Notes what would help, and any correction that fits no rule."""
        has_acted = any(step.kind not in ABOUT_RULES for step in work.steps)
        how_sure = objection(reply.said.text, "".join(reply.answers[:1])) if has_acted else Objection.NONE
        if how_sure == Objection.NONE:
            return None
        fit = best_fit(self.texts, self.checker, work, reply, how_sure)
        if not fit.rule:
            if not fit.is_near_a_rule and is_a_rebuke(reply.said.text):
                self.unmatched.append(UnmatchedCorrection.of(conversation, work, reply))
            return None

        rule, day = self.rules[fit.rule], day_of(reply.said.time)
        if rule.ref in given:
            return Occurrence(rule.ref, day, "corrected")
        if rule.delivery.load.get(conversation.agent) == "never":
            return None
        changes = advice.for_a_missing_rule(rule, self.texts, work, reply, fit.findings, self.has_hooks)
        self.changes[rule.ref].update(changes)
        return Occurrence(rule.ref, day, "needed")

    def results(self) -> HistorySignals:
        rules = [self._of_one_rule(rule) for ref, rule in self.rules.items() if ref in self.counts]
        return HistorySignals(self.conversations, rules, [_as_candidate(group) for group in recurring(self.unmatched)])

    def _of_one_rule(self, rule: Rule) -> RuleSignals:
        counts = self.counts[rule.ref]
        days = [
            DaySignals(day, *(counts[day, signal] for signal in get_args(RuleSignal)))
            for day in sorted({day for day, _signal in counts}, reverse=True)
        ]
        changes = [change for change, _times in self.changes[rule.ref].most_common()]
        if len({change.key for change in changes}) > 1:  # loading it always is the last resort
            changes = [change for change in changes if change.key != "load"]
        if self.lapses[rule.ref]:
            changes.append(advice.for_a_broken_rule(rule, self.has_hooks))

        is_upstream = rule.ref.skill in self.upstream  # such a file is never edited
        return RuleSignals(
            ref=rule.ref,
            where=f'[overrides."{rule.ref}"] in {FILE_NAME}' if is_upstream else rule.fields.at.file,
            days=days,
            corrections=_latest_first(self.missed[rule.ref]),
            lapses=_latest_first(self.lapses[rule.ref]),
            advice=as_advice(changes, rule, is_an_override=is_upstream),
        )


def _last_exchange(steps: Sequence[ArchivedStep]) -> Sequence[ArchivedStep]:
    return steps[max((index for index, step in enumerate(steps) if step.kind == "person"), default=0) :]


def _text_of(rule: Rule) -> str:
    return " ".join([rule.id, rule.title, rule.applies_when, *rule.tags, *rule.body.lines])


def _as_evidence(step: ArchivedStep, conversation: ArchivedConversation) -> HistoryPassage:
    return HistoryPassage.of(step, conversation, excerpt(step.passage, []))


def _latest_first(passages: list[HistoryPassage]) -> list[HistoryPassage]:
    return sorted(passages, key=lambda passage: passage.time, reverse=True)


def _as_candidate(group: CorrectionGroup) -> RuleCandidate:
    evidence = [_as_evidence(correction.said, correction.conversation) for correction in group.corrections]
    triggers = as_advice(advice.for_a_new_rule(group), rule=None)
    return RuleCandidate(group.words, group.conversations, _latest_first(evidence), triggers)
