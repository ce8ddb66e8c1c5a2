"""Evidence of how often each rule is needed: from the usage log, or estimated from commits."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from rulefold.base.globs import matches
from rulefold.base.matching import intent_matches
from rulefold.files.git import recent_commits
from rulefold.files.usage_log import RULE_EVENTS, read_log
from rulefold.model.build import Build
from rulefold.model.ref import RuleRef


@dataclass
class Sample:
    """What was seen of the rules in some conversations, or in some commits. The keys are refs."""

    size: int = 0
    """The number of conversations or commits."""
    hits: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The conversations or commits in which each rule came up."""
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By rule and event."""
    tokens: Counter[str] = field(default_factory=Counter)
    is_estimate: bool = False


def sample_from_log(root: Path) -> Sample:
    """What the hooks and the MCP server have logged for a project."""
    sample = Sample()
    conversations = set()
    for use in read_log(str(root)):
        conversations.add(use.conversation)
        if use.event in RULE_EVENTS:
            sample.hits[use.subject].add(use.conversation)
            sample.counts[use.subject, use.event] += 1
            sample.tokens[use.subject] += use.tokens
    sample.size = len(conversations)
    return sample


def sample_from_commits(root: Path, build: Build, commits: int) -> Sample:
    """An estimate for a project without a log.

    A commit stands for a conversation, its files for the edits, and its subject for the prompt.
    """
    # Many rules share their skill's triggers, which are then matched once.
    rules_by_triggers: dict[tuple[tuple[str, ...], tuple[str, ...]], list[RuleRef]] = {}
    for ref, rule in build.rules.items():
        rules_by_triggers.setdefault((rule.delivery.paths, rule.delivery.intent), []).append(ref)

    sample = Sample(is_estimate=True)
    for commit in recent_commits(root, commits):
        sample.size += 1
        for (globs, intent), refs in rules_by_triggers.items():
            if intent_matches(intent, commit.subject.lower()) or any(matches(globs, file) for file in commit.files):
                for ref in refs:
                    sample.hits[ref].add(commit.id)
    return sample
