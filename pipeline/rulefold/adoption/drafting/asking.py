"""Have the user's own agent draft, a batch of rules at a time."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from rulefold.adoption.drafting.answers import AnswerChecker
from rulefold.adoption.drafting.commits import LARGEST_SHARE_PERCENT, RecentChanges
from rulefold.adoption.drafting.drafts import SkillDraft
from rulefold.adoption.drafting.keys import APPLIES_WHEN, OpenKeys
from rulefold.agents.command import AGENT_FAILED, AgentCommand
from rulefold.base.diagnostics import Diagnostic, Position, RulefoldError, failure
from rulefold.base.formats import load_toml
from rulefold.base.progress import counted
from rulefold.base.settings import Settings
from rulefold.base.text import decode, one_line
from rulefold.compiler.parse.code_patterns import WHEN_CODE
from rulefold.markdown.templates import render
from rulefold.model.rule import Rule

_ANSWER = Position("the agent's answer")
_BAD_ANSWER = "bad-answer"
_RULE_CHARS = 6_000
_BATCH_CHARS = 60_000
_BATCH_RULES = 25
_MOST_OTHER_RULES = 300
_EXCERPT_CHARS = 110
_FENCED = re.compile(r"(?ms)^ *```+\w*\n(.*?)^ *```")
_RULES_TABLE = re.compile(r"(?m)^ *\[rules\b")


class _AskedRule(NamedTuple):
    rule: Rule
    keys: list[str]
    lines: list[str]


class _WrittenDraft(Struct, frozen=True):
    rules: dict[str, Any]


def ask_for_draft(agent: AgentCommand, open_keys: OpenKeys, changes: RecentChanges, settings: Settings) -> SkillDraft:
    """Raises RulefoldError if the agent answered, and nothing of it can be used."""
    draft = SkillDraft()
    checker = AnswerChecker(open_keys, settings, draft)
    batches = list(_batches(open_keys))
    faults: list[Diagnostic] = []
    for batch in counted(batches, "asking the agent"):
        rules = [asked.rule for asked in batch]
        if any(fault.code == AGENT_FAILED for fault in faults):  # it would fail again, and may take minutes to
            _drop_all(rules, "the agent was not asked again after it failed", draft)
            continue
        try:
            checker.take(_read_answer(agent.ask(_request(batch, open_keys, settings))), rules)
        except RulefoldError as error:
            faults += error.diagnostics
            _drop_all(rules, error.diagnostics[0].message, draft)
    checker.finish(changes)

    if faults and not draft.values:
        raise RulefoldError(faults)
    if draft.dropped and not draft.values:
        reasons = [f"{one.ref} {one.key}".strip() + f": {one.why}" for one in draft.dropped]
        raise RulefoldError(Diagnostic(_BAD_ANSWER, "error", *_ANSWER, reason) for reason in dict.fromkeys(reasons))
    return draft


def _drop_all(rules: Sequence[Rule], why: str, draft: SkillDraft) -> None:
    for rule in rules:
        draft.drop(rule.ref, "", why)


def _batches(open_keys: OpenKeys) -> Iterator[list[_AskedRule]]:
    """Most rules need no edge, so one that lacks nothing else is not worth an agent's time."""
    batch: list[_AskedRule] = []
    size = 0
    for rule in open_keys.skill.rules:
        keys = open_keys.for_rule(rule)
        if APPLIES_WHEN not in keys and WHEN_CODE not in keys:
            continue
        text = "\n".join([f"# {rule.title}", *rule.body.lines]).strip()
        if len(text) > _RULE_CHARS:
            text = f"{text[:_RULE_CHARS]}\n(The rest of this rule is left out here.)"
        if len(batch) == _BATCH_RULES or size + len(text) > _BATCH_CHARS:
            yield batch
            batch, size = [], 0
        batch.append(_AskedRule(rule, keys, text.splitlines()))
        size += len(text)
    if batch:
        yield batch


def _request(batch: Sequence[_AskedRule], open_keys: OpenKeys, settings: Settings) -> str:
    asked = {one.rule for one in batch}
    others = [rule for rule in open_keys.skill.rules if rule not in asked and not rule.delivery.reaches_no_agent]
    return render(
        __package__,
        "request",
        batch=batch,
        others=others[:_MOST_OTHER_RULES],
        condition_chars=settings.lint.condition_chars,
        largest_share=LARGEST_SHARE_PERCENT,
    )


def _read_answer(reply: bytes) -> dict[str, Any]:
    """The tables by rule. Agents put prose around theirs, so the last fenced block with rules is taken."""
    text = decode(reply, _ANSWER.file)
    fenced = [block for block in _FENCED.finditer(text) if _RULES_TABLE.search(block[1])]
    if fenced:
        text = "\n" * text.count("\n", 0, fenced[-1].start(1)) + fenced[-1][1]
    elif not _RULES_TABLE.search(text):
        beginning = one_line(text)[:_EXCERPT_CHARS] or "(nothing)"
        raise failure(_BAD_ANSWER, _ANSWER, f"there is no draft here, only: {beginning}")
    return load_toml(text.encode(), _WrittenDraft, _ANSWER.file).rules
