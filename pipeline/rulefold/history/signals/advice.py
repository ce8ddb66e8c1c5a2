"""The change that would have brought a rule in time. It is only ever printed."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rulefold.base.commands import command_matches
from rulefold.base.globs import matches
from rulefold.base.impact import Impact
from rulefold.base.matching import intent_matches
from rulefold.base.text import one_line
from rulefold.history.queries import QueryWord
from rulefold.history.signals.checking import EditFindings
from rulefold.history.signals.exchanges import Exchange
from rulefold.history.signals.rule_texts import RuleTexts
from rulefold.history.wording import subject_words
from rulefold.model.rule import Rule

_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]{2,40}(?:[.-][A-Za-z]\w{1,40})?")
_KEYWORDS = re.compile(
    r"(?i)const|let|def|function|return|import|export|from|class|await|async|true|false|null|none|self|this|for|new"
    r"|and|not|the|string|number|value|name|type|data|create|table|select|where"
)
_SINGLE_VALUES = ("impact", "load")
_LAUNCHERS = ("cd", "sudo", "env", "cat", "ls", "grep", "rg", "sed", "echo", "head", "tail", "find")


class RuleChange(NamedTuple):
    """One thing to do. The key and the value are empty where it is no change to a rule's frontmatter."""

    key: str
    value: str
    reason: str

    def __str__(self) -> str:
        if not self.key:
            return self.reason
        return f"{'Set' if self.key in _SINGLE_VALUES else 'Add'} `{self.key}: {self._as_yaml()}`: {self.reason}"

    def _as_yaml(self) -> str:
        if self.key in _SINGLE_VALUES:
            return self.value
        return f"['{self.value}']" if "\\" in self.value else json.dumps([self.value], ensure_ascii=False)


def for_a_broken_rule(rule: Rule, has_hooks: bool) -> RuleChange:
    """For one that the agent had, and did not follow."""
    if not has_hooks:
        return RuleChange("", "", "Run `rulefold sync --hooks`, so that the agent is told of each violation at once.")
    if rule.impact != Impact.CRITICAL:
        return RuleChange("impact", Impact.CRITICAL.value, "the hook then refuses an edit that breaks it.")
    return RuleChange("", "", "The hook refuses such edits. Say more plainly in its `instead` what to write.")


def for_a_missing_rule(
    rule: Rule, texts: RuleTexts, work: Exchange, reply: Exchange, findings: EditFindings, has_hooks: bool
) -> list[RuleChange]:
    """A trigger on what the agent did, and one on what it was asked, as far as there are such."""
    if key := _trigger_that_matches(rule, work, findings):
        if has_hooks:
            return [RuleChange("", "", f"Its `{key}` matches this now. Run `rulefold sync`, if you have not since.")]
        return [RuleChange("", "", f"Its `{key}` matches this. Run `rulefold sync --hooks`, so that it is delivered.")]

    def by_weight(words: dict[QueryWord, str]) -> dict[str, float]:
        weights = {spelling: texts.weights(word).get(rule.ref, 0) for word, spelling in words.items()}
        return {spelling: weight for spelling, weight in weights.items() if weight}

    talk = f"{reply.said.text}\n{''.join(reply.answers[:1])}"
    telling = by_weight(subject_words(talk))
    prose = "\n".join(block.text for block in rule.body.blocks if block.kind != "code")
    inline_code = " ".join(re.findall(r"`([^`\n]+)`", prose))
    names = {*_IDENTIFIER.findall(inline_code), *(name for name in _IDENTIFIER.findall(talk) if _is_in(name, rule))}
    in_order = sorted(names, key=lambda name: (name not in talk, -_weight_of(name, rule, texts), name))

    on_the_work = [*_by_code(in_order, work), *_by_command(telling, work)]
    summary = subject_words(f"{rule.title} {rule.applies_when} {' '.join(rule.tags)} {talk}")
    request = subject_words(work.said.text)
    asked = by_weight({word: request[word] for word in request if word in summary})
    asked = asked or by_weight({word: request[word] for word in subject_words(prose) if word in request})
    changes = on_the_work[:1]
    if asked and not intent_matches(rule.delivery.intent, one_line(work.said.text).lower()):
        word = max(asked, key=asked.__getitem__).lower()
        changes.append(RuleChange("intent", word, "the request had that word."))
    return changes or [
        by_files(work) or RuleChange("load", "always", "nothing in the request or the work points to it.")
    ]


def for_a_new_rule(shared_words: Iterable[str], works: list[Exchange]) -> RuleChange:
    """The trigger that would have fired before each of some corrections."""
    words = list(shared_words)
    for find in (_by_command, _by_code):
        proposals = [list(find(words, work)) for work in works]
        if common := [change for change in proposals[0] if all(change in others for others in proposals)]:
            return common[0]
    requests = [subject_words(work.said.text) for work in works]
    for word, typed in requests[0].items():
        if all(word in request for request in requests):
            return RuleChange("intent", typed.lower(), "each request had that word.")
    by_paths = {by_files(work) for work in works}
    if len(by_paths) == 1 and (change := by_paths.pop()):
        return change
    return RuleChange("load", "always", "the requests and the work have nothing in common.")


def by_files(work: Exchange) -> RuleChange | None:
    for edit in reversed(work.edits):
        if extension := re.search(r"\.\w+$", posixpath.basename(edit.file)):
            return RuleChange("paths", f"**/*{extension[0]}", "the agent edited such a file.")
    return None


def _trigger_that_matches(rule: Rule, work: Exchange, findings: EditFindings) -> str:
    if rule.ref in findings.triggered:
        return "whenCode" if rule.when_code else "violatedBy"
    if rule.paths and not rule.when_code and any(matches(rule.paths, edit.file) for edit in work.edits if edit.file):
        return "paths"
    if any(command_matches(rule.delivery.commands, line) for line in work.commands if rule.delivery.commands):
        return "whenCommand"
    return ""


def _by_code(names: Iterable[str], work: Exchange) -> Iterator[RuleChange]:
    written = "\n".join(edit.text for edit in work.edits)
    for name in names:
        pattern = rf"\b{re.escape(name)}\b".replace(r"\-", "-")
        if _IDENTIFIER.fullmatch(name) and not _KEYWORDS.fullmatch(name) and re.search(pattern, written):
            yield RuleChange("whenCode", pattern, "the agent's edit had that.")


def _by_command(words: Iterable[str], work: Exchange) -> Iterator[RuleChange]:
    """A program with its subcommand, where one of the words names either."""
    wanted = subject_words(" ".join(words))
    for line in reversed(work.commands):
        for program, subcommand in re.findall(r"(?:^|&& |; )([a-z][\w-]*)( [a-z][a-z-]*(?![\w./]))?", line):
            if program not in _LAUNCHERS and not wanted.keys().isdisjoint(subject_words(program + subcommand)):
                yield RuleChange("whenCommand", program + subcommand, "the agent ran that.")


def _is_in(name: str, rule: Rule) -> bool:
    return bool(subject_words(name)) and bool(re.search(rf"\b{re.escape(name)}\b", "\n".join(rule.body.lines)))


def _weight_of(name: str, rule: Rule, texts: RuleTexts) -> float:
    return sum(texts.weights(word).get(rule.ref, 0) for word in subject_words(name))
