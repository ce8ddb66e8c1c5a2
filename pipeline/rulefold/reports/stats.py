"""How often each rule is needed, and which would be cheaper loaded another way. Advice only."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct

from rulefold.base.globs import matches
from rulefold.base.matching import intent_matches
from rulefold.base.settings import Tokenizer
from rulefold.base.tokens import count_tokens
from rulefold.files.git import git
from rulefold.files.usage_log import RULE_EVENTS as EVENTS
from rulefold.files.usage_log import read_log
from rulefold.model.build import Build

READ_TOKENS = 50  # assumed: the tool call that fetches a lazy rule


@dataclass
class Sample:
    """Conversations from the log, or commits."""

    size: int = 0
    hits: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    tokens: Counter[str] = field(default_factory=Counter)
    is_estimate: bool = False


class RuleStats(Struct, frozen=True, rename="camel"):
    ref: str
    load: str
    hit_rate: float | None
    """None when nothing could have shown a hit."""
    counts: dict[str, int]
    tokens_spent: int
    move_to: str
    expected_saving: int
    """Tokens for each conversation, computed."""


def from_log(root: Path) -> Sample:
    sample, conversations = Sample(), set()
    for use in read_log(str(root)):
        conversation, event, ref, tokens = use.conversation, use.event, use.subject, use.tokens
        conversations.add(conversation)
        if event in EVENTS:
            sample.hits[ref].add(conversation)
            sample.counts[ref, event] += 1
            sample.tokens[ref] += tokens
    sample.size = len(conversations)
    return sample


def from_git(root: Path, build: Build, commits: int) -> Sample:
    """A commit stands for a conversation, its files for the edits, and its subject for the prompt."""
    log = git(root, "log", f"-{commits}", "--no-merges", "--relative", "--name-only", "-z", "--format=%x01%H %s")
    sample = Sample(is_estimate=True)
    by_trigger = defaultdict(list)
    for skill in build.skills:
        for rule in skill.rules:
            by_trigger[rule.delivery.paths, rule.delivery.intent].append(rule.ref)
    for record in log.decode(errors="replace").split("\x01")[1:]:
        header, *files = (part.strip("\n") for part in record.rstrip("\0").split("\0"))
        commit, _, subject = header.partition(" ")
        sample.size += bool(files)
        for (globs, intent), refs in by_trigger.items() if files else ():
            if intent_matches(intent, subject.lower()) or any(matches(globs, file) for file in files):
                for ref in refs:
                    sample.hits[ref].add(commit)
    return sample


def rule_stats(build: Build, sample: Sample, agents: Sequence[str], tokenizer: Tokenizer) -> list[RuleStats]:
    rules = [(build.catalog.rules[rule.ref], rule) for skill in build.skills for rule in skill.rules]
    rows = [
        f"| {e.id} | {' '.join(rule.delivery.paths)} | {e.applies_when} | .agents/skills/{e.page()} |\n"
        for e, rule in rules
    ]
    found = []
    for (entry, rule), row in zip(rules, count_tokens(rows, tokenizer), strict=True):
        loads = {rule.delivery.load[agent] for agent in agents}
        load = next(kind for kind in ("always", "lazy", "skill", "never") if kind in loads)
        size, hits = build.manifest.files[entry.page()].tokens, len(sample.hits.get(entry.ref, ()))
        has_trigger = bool(rule.delivery.paths or rule.delivery.intent)
        if sample.is_estimate and load == "skill":  # its skill's paths say nothing of when it is selected
            has_trigger = bool(rule.paths or "intent" in rule.fields.values)
        is_visible = has_trigger or not (sample.is_estimate or load == "always")
        rate = hits / sample.size if sample.size and is_visible and load != "never" else None
        gain = 0 if rate is None else round(size - row - rate * (size + READ_TOKENS))  # of lazy over always
        move = "lazy" if load == "always" and gain > 0 else "always" if load == "lazy" and gain < 0 and hits else ""
        on_demand = hits * size * is_visible if sample.is_estimate else sample.tokens[entry.ref]
        spent = sample.size * size if load == "always" else on_demand
        counts = {event: sample.counts[entry.ref, event] for event in EVENTS}
        found.append(RuleStats(entry.ref, load, rate and round(rate, 3), counts, spent, move, abs(gain) * bool(move)))
    return found
