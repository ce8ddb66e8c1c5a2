"""How often each rule is needed, and which would be cheaper loaded another way. Advice only."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct

from rulefold.compiler import Build
from rulefold.globs import matches
from rulefold.hooks.usage import log_files
from rulefold.matching import intent_matches
from rulefold.revisions import git
from rulefold.settings import Tokenizer
from rulefold.tokens import count_tokens

EVENTS = ("shown", "opened", "selected", "triggered")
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


def log_entries(root: Path) -> Iterator[tuple[str, str, str, str, int]]:
    """Day, conversation, event, ref and tokens. A damaged line is passed over."""
    for file in filter(os.path.isfile, log_files(str(root))):
        for line in Path(file).read_text("utf-8", "replace").splitlines():
            if len(parts := line.split("\t")) == 5 and parts[4].isdecimal():
                yield parts[0], parts[1], parts[2], parts[3], int(parts[4])


def from_log(root: Path) -> Sample:
    sample, conversations = Sample(), set()
    for _, conversation, event, ref, tokens in log_entries(root):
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
            by_trigger[rule.delivery.paths, rule.delivery.intent].append(f"{skill.name}/{rule.id}")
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
    rules = [(build.catalog.rules[f"{skill.name}/{rule.id}"], rule) for skill in build.skills for rule in skill.rules]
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
