"""How often each rule is needed, and which would be cheaper if it were loaded another way. Advice only."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import Struct

from rulefold.agents.sync.choices import choices_for
from rulefold.base.diagnostics import Position, failure
from rulefold.base.settings import Settings
from rulefold.base.tokens import count_tokens
from rulefold.files.project_files import ProjectFiles
from rulefold.files.usage_log import RULE_EVENTS
from rulefold.model.agent import SHARED_SKILLS
from rulefold.model.build import Build
from rulefold.model.catalog import Entry
from rulefold.model.delivery import Load
from rulefold.model.ref import RuleRef
from rulefold.model.rule import Rule
from rulefold.reports.usage import Sample, sample_from_commits, sample_from_log

_READ_TOKENS = 50  # assumed: the tool call that fetches a lazy rule
_MOST_EAGER_FIRST: tuple[Load, ...] = ("always", "lazy", "skill", "never")


class RuleStats(Struct, frozen=True, rename="camel"):
    """How much one rule was used, what it cost, and how it had better be loaded."""

    ref: RuleRef
    load: Load
    hit_rate: float | None
    """None when nothing could have shown a hit."""
    counts: dict[str, int]
    tokens_spent: int
    move_to: str
    """The cheaper way to load the rule. Empty when it should stay as it is."""
    expected_saving: int
    """The tokens that the move would save in each conversation, computed."""


@dataclass(frozen=True)
class ProjectStats:
    """The figures of every rule, in index order."""

    sample_size: int
    is_estimate: bool
    """Whether the sample is of commits, and not of logged conversations."""
    rules: list[RuleStats]

    @property
    def never_fired(self) -> list[RuleRef]:
        return [rule.ref for rule in self.rules if rule.hit_rate == 0]

    @property
    def in_use(self) -> list[RuleStats]:
        """The rules that were hit or cost something, the dearest first."""
        used = [rule for rule in self.rules if rule.hit_rate or rule.tokens_spent]
        return sorted(used, key=lambda rule: rule.tokens_spent, reverse=True)

    @property
    def unobservable(self) -> list[RuleStats]:
        """The rules that agents load, but whose hits this kind of sample cannot show."""
        if not self.sample_size:
            return []
        return [rule for rule in self.rules if rule.hit_rate is None and rule.load != "never"]

    @property
    def to_move(self) -> list[RuleStats]:
        """The rules that would be cheaper loaded another way, the largest saving first."""
        movable = [rule for rule in self.rules if rule.move_to]
        return sorted(movable, key=lambda rule: rule.expected_saving, reverse=True)


def project_stats(
    project: ProjectFiles, settings: Settings, build: Build | None, commits: int | None = None
) -> ProjectStats:
    """A project's figures from its usage log or, given `commits`, estimated from that many recent commits."""
    if not build:
        raise failure("no-sources", Position(settings.skills), "no sources or installed skills were found")
    sample = sample_from_commits(project.root, build, commits) if commits else sample_from_log(project.root)
    agents = choices_for(project, settings).agents

    rows = [_row_in_entry_file(build.catalog.rules[ref], rule) for ref, rule in build.rules.items()]
    rules = []
    for rule, row_tokens in zip(build.rules.values(), count_tokens(rows, settings.tokenizer), strict=True):
        page_tokens = build.tokens(build.catalog.rules[rule.ref].page())
        rules.append(_rule_stats(rule, _most_eager_load(rule, agents), sample, page_tokens, row_tokens))
    return ProjectStats(sample.size, sample.is_estimate, rules)


def _row_in_entry_file(entry: Entry, rule: Rule) -> str:
    """About what stays in an agent's context for a rule that is lazy."""
    globs = " ".join((*rule.delivery.paths, *rule.delivery.commands))
    return f"| {entry.id} | {globs} | {entry.applies_when} | {SHARED_SKILLS}/{entry.page()} |\n"


def _most_eager_load(rule: Rule, agents: Sequence[str]) -> Load:
    return min((rule.delivery.load[agent] for agent in agents), key=_MOST_EAGER_FIRST.index)


def _rule_stats(rule: Rule, load: Load, sample: Sample, page_tokens: int, row_tokens: int) -> RuleStats:
    hits = len(sample.hits.get(rule.ref, ()))
    shows_hits = _can_show_hits(sample, rule, load)

    hit_rate = None
    move_to, saving = "", 0
    if sample.size and shows_hits and load != "never":
        exact_rate = hits / sample.size
        hit_rate = round(exact_rate, 3)
        move_to, saving = _cheaper_load(load, exact_rate, page_tokens, row_tokens)

    if load == "always":
        spent = sample.size * page_tokens
    elif not sample.is_estimate:
        spent = sample.tokens[rule.ref]
    elif shows_hits:
        spent = hits * page_tokens
    else:
        spent = 0

    counts = {event: sample.counts[rule.ref, event] for event in RULE_EVENTS}
    return RuleStats(rule.ref, load, hit_rate, counts, spent, move_to, saving)


def _can_show_hits(sample: Sample, rule: Rule, load: Load) -> bool:
    """Whether the sample would show it if the rule had been needed."""
    if sample.is_estimate and (rule.delivery.commands or rule.when_code):
        return False  # the names of a commit's files do not show which commands were run, or what was written
    if sample.is_estimate and load == "skill":
        # Triggers that it has from its skill say nothing of when an agent would select the rule itself.
        return bool(rule.paths) or "intent" in rule.fields.values
    if sample.is_estimate or load == "always":
        return rule.delivery.has_trigger
    return True  # the log has each time that the rule was shown or opened


def _cheaper_load(load: Load, hit_rate: float, page_tokens: int, row_tokens: int) -> tuple[str, int]:
    """The other way to load a rule, with the tokens that it saves in each conversation, or else ("", 0).

    An always-on rule costs its page every time. A lazy one costs its row every time, and a read on each hit.
    """
    saved_by_lazy = round(page_tokens - row_tokens - hit_rate * (page_tokens + _READ_TOKENS))
    if load == "always" and saved_by_lazy > 0:
        return "lazy", saved_by_lazy
    if load == "lazy" and saved_by_lazy < 0 and hit_rate > 0:
        return "always", -saved_by_lazy
    return "", 0
