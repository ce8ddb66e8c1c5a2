"""Evidence of how often each rule is needed: from the usage log, or estimated from commits."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rulefold.base.globs import matches
from rulefold.base.matching import intent_matches
from rulefold.files.git import git
from rulefold.files.usage_log import RULE_EVENTS, read_log
from rulefold.model.build import Build
from rulefold.model.ref import RuleRef

# In git's output, each commit starts with a byte that no subject holds, and a NUL ends its header and each file.
_COMMIT_FORMAT = "--format=%x01%H %s"
_COMMIT_START = "\x01"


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


class _SampledCommit(NamedTuple):
    id: str
    subject: str
    files: list[str]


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
    for commit in _recent_commits(root, commits):
        sample.size += 1
        for (globs, intent), refs in rules_by_triggers.items():
            if intent_matches(intent, commit.subject.lower()) or any(matches(globs, file) for file in commit.files):
                for ref in refs:
                    sample.hits[ref].add(commit.id)
    return sample


def _recent_commits(root: Path, count: int) -> Iterator[_SampledCommit]:
    """Those of the last commits that touch a file below `root`. Their files are named from there."""
    log = git(root, "log", f"-{count}", "--no-merges", "--relative", "--name-only", "-z", _COMMIT_FORMAT)
    _before_the_first, *records = log.decode(errors="replace").split(_COMMIT_START)
    for record in records:
        header, *files = (part.strip("\n") for part in record.rstrip("\0").split("\0"))
        commit_id, _, subject = header.partition(" ")
        if files:
            yield _SampledCommit(commit_id, subject, files)
