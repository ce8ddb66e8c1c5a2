"""Go through a project's archived conversations, and collect what they say of each rule."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from rulefold.agents.sync.choices import choices_for
from rulefold.base import progress
from rulefold.base.diagnostics import Diagnostic, RulefoldError
from rulefold.base.settings import FILE_NAME, Settings
from rulefold.files.project_files import ProjectFiles
from rulefold.history.archive import (
    ArchivedConversation,
    archive_exists,
    conversations_of,
    last_time,
    opened_archive,
    steps_of,
)
from rulefold.history.scope import ProjectScope
from rulefold.history.search import HistoryPassage, excerpt
from rulefold.history.signals import advice
from rulefold.history.signals.advice import RuleChange
from rulefold.history.signals.checking import EditChecker
from rulefold.history.signals.deliveries import Deliveries, RuleSignal, signals_in
from rulefold.history.signals.exchanges import Exchange, exchanges
from rulefold.history.signals.fitting import best_fit
from rulefold.history.signals.objections import Objection, objection
from rulefold.history.signals.recurring import CorrectionGroup, UnmatchedCorrection, recurring
from rulefold.history.signals.results import DaySignals, HistorySignals, RuleCandidate, RuleSignals, SignalAdvice
from rulefold.history.signals.rule_texts import RuleTexts
from rulefold.history.steps import ABOUT_RULES, ArchivedStep, day_of
from rulefold.model.build import Build
from rulefold.model.catalog import Catalog
from rulefold.model.ref import RuleRef
from rulefold.model.rule import Rule
from rulefold.selection.review.ignored import ignored_globs

_CHANGES_FOR_A_RULE = 3
_WORKS_FOR_A_TRIGGER = 5


def history_signals(
    project: ProjectFiles, settings: Settings, build: Build | None, since: int = 0
) -> tuple[HistorySignals | None, list[Diagnostic]]:
    """None where the archive has nothing of the project. One that cannot be used is only warned of.

    Without a build there are no rules, and so only candidates. What happened before `since` is not counted.
    """
    if not archive_exists():
        return None, []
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
                steps = steps_of(archive, conversation.id)
                collector.add(conversation, [step._replace(file=scope.from_root(step.file)) for step in steps])
    except RulefoldError as error:
        return None, [replace(found, severity="warning") for found in error.diagnostics]
    return collector.results(), []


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
        self.changes: dict[str, Counter[RuleChange]] = defaultdict(Counter)
        self.unmatched: list[UnmatchedCorrection] = []
        self._first_given: dict[int | None, dict[str, int]] = {}
        """By conversation and rule: when the agent got it. A fork starts with what its parent had by then."""

    def add(self, conversation: ArchivedConversation, archived: Sequence[ArchivedStep]) -> None:
        steps = list(self.deliveries.completed(conversation, archived))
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
        found = signals_in(steps, inherited, self.checker)
        given = set(inherited)
        for work, reply in pairwise(exchanges(steps)):
            given.update(step.text for step in work.steps if step.kind in ABOUT_RULES)
            if reply.said.time >= self.since and (missing := self._missing_rule(conversation, work, reply, given)):
                found.add((missing, day_of(reply.said.time), "needed"))
        for ref, day, signal in found:
            if day >= day_of(self.since):
                self.counts[ref][day, signal] += 1

    def _missing_rule(
        self, conversation: ArchivedConversation, work: Exchange, reply: Exchange, given: set[str]
    ) -> RuleRef | None:
        """The rule for which the person corrected the agent, if the agent did not have it. Notes the evidence too."""
        has_acted = any(step.kind not in ABOUT_RULES for step in work.steps)
        how_sure = objection(reply.said.text, "".join(reply.answers[:1])) if has_acted else Objection.NONE
        if how_sure == Objection.NONE:
            return None
        fit = best_fit(self.texts, self.checker, work, reply, how_sure)
        if not fit.rule:
            if how_sure == Objection.PLAIN and not fit.is_near_a_rule:
                self.unmatched.append(UnmatchedCorrection.of(conversation, work, reply))
            return None

        rule = self.rules[fit.rule]
        if rule.ref in given or rule.delivery.load.get(conversation.agent) == "never":
            return None
        self.missed[rule.ref].append(_as_evidence(reply.said, conversation))
        self.changes[rule.ref].update(
            advice.for_a_missing_rule(rule, self.texts, work, reply, fit.findings, self.has_hooks)
        )
        return rule.ref

    def results(self) -> HistorySignals:
        rules = [self._of_one_rule(rule) for ref, rule in self.rules.items() if ref in self.counts]
        return HistorySignals(self.conversations, rules, [_as_candidate(group) for group in recurring(self.unmatched)])

    def _of_one_rule(self, rule: Rule) -> RuleSignals:
        counts = self.counts[rule.ref]
        signals: tuple[RuleSignal, ...] = ("shown", "opened", "followed", "broken", "needed")
        days = [
            DaySignals(day, *(counts[day, signal] for signal in signals))
            for day in sorted({day for day, _signal in counts}, reverse=True)
        ]
        changes = [change for change, _times in self.changes[rule.ref].most_common(_CHANGES_FOR_A_RULE)]
        if any(day.broken for day in days):
            changes.append(advice.for_a_broken_rule(rule, self.has_hooks))
        # An upstream file is never edited.
        where = f'[overrides."{rule.ref}"] in {FILE_NAME}' if rule.ref.skill in self.upstream else rule.fields.at.file
        return RuleSignals(rule.ref, where, days, _latest_first(self.missed[rule.ref]), list(map(_as_advice, changes)))


def _text_of(rule: Rule) -> str:
    return " ".join([rule.id, rule.title, rule.applies_when, *rule.tags, *rule.body.lines])


def _as_evidence(said: ArchivedStep, conversation: ArchivedConversation) -> HistoryPassage:
    return HistoryPassage.of(said, conversation, excerpt(said.text, []))


def _latest_first(passages: list[HistoryPassage]) -> list[HistoryPassage]:
    return sorted(passages, key=lambda passage: passage.time, reverse=True)


def _as_advice(change: RuleChange) -> SignalAdvice:
    return SignalAdvice(change.key, change.value, str(change))


def _as_candidate(group: CorrectionGroup) -> RuleCandidate:
    works = [correction.work for correction in group.corrections[-_WORKS_FOR_A_TRIGGER:]]
    evidence = [_as_evidence(correction.said, correction.conversation) for correction in group.corrections]
    trigger = advice.for_a_new_rule(group.words, works)
    return RuleCandidate(group.words, group.conversations, _latest_first(evidence), _as_advice(trigger))
