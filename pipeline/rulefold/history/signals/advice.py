"""The change that would have brought a rule in time, or made the agent keep to it."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from rulefold.base.commands import command_matches
from rulefold.base.globs import matches
from rulefold.base.impact import Impact
from rulefold.base.matching import intent_matches
from rulefold.base.text import one_line
from rulefold.history.queries import QueryWord
from rulefold.history.signals.changes import RuleChange
from rulefold.history.signals.checking import EditFindings
from rulefold.history.signals.exchanges import Exchange
from rulefold.history.signals.recurring import CorrectionGroup
from rulefold.history.signals.rule_texts import RuleTexts
from rulefold.history.wording import subject_words
from rulefold.model.rule import Rule

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{2,40}(?:[.-][A-Za-z]\w{1,40})?")
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]*")
_KEYWORDS_BEFORE_A_BRACKET = ("function", "return", "async", "await", "for", "while", "not", "and", "import")
_ONLY_LOOK_AROUND = ("cd", "cat", "ls", "grep", "rg", "sed", "echo", "head", "tail", "find")
_WORKS_FOR_A_TRIGGER = 5
_ALWAYS = RuleChange("load", "always", "no word, command or file was found that would bring it in time.")


def for_a_broken_rule(rule: Rule, has_hooks: bool) -> RuleChange:
    """For one that the agent had, and did not keep to."""
    if not rule.violated_by:
        return RuleChange(
            "", "", "Give it a `violatedBy` pattern, so that the hook tells the agent before you have to."
        )
    if not has_hooks:
        return RuleChange("", "", "Run `rulefold sync --hooks`, so that the agent is told of each violation at once.")
    if rule.impact != Impact.CRITICAL:
        return RuleChange("impact", Impact.CRITICAL.value, "the hook then refuses an edit that breaks it.")
    return RuleChange(
        "", "", "See that its `violatedBy` covers these cases, and that its `instead` says what to write."
    )


def for_a_missing_rule(
    rule: Rule, texts: RuleTexts, work: Exchange, reply: Exchange, findings: EditFindings, has_hooks: bool
) -> list[RuleChange]:
    """A trigger on what the agent did, and one on what it was asked, as far as there are such."""
    if key := _trigger_that_matches(rule, work, findings):
        if has_hooks:
            reason = (
                "It is newer than the conversation, or the hook did not run then. If it is new, run `rulefold sync`."
            )
            return [RuleChange("", "", f"Its `{key}` matches this. {reason}")]
        return [RuleChange("", "", f"Its `{key}` matches this. Run `rulefold sync --hooks`, so that it is delivered.")]

    def weight(text: str) -> float:
        return sum(texts.weights(word).get(rule.ref, 0) for word in subject_words(text))

    talk = f"{reply.said.text}\n{''.join(reply.answers[:1])}"
    prose = "\n".join(block.text for block in rule.body.blocks if block.kind != "code")
    own_names = set(_NAME.findall("\n".join(rule.body.lines)))
    names = {*_NAME.findall(" ".join(re.findall(r"`([^`\n]+)`", prose))), *own_names.intersection(_NAME.findall(talk))}
    in_order = sorted(names, key=lambda name: (name not in talk, -weight(name), name))

    on_the_work = _by_command([typed for typed in subject_words(talk).values() if weight(typed)], work)
    # A first `whenCode` would stop the rule's paths from bringing it, so it is not for a file that they leave out.
    is_outside_its_paths = rule.delivery.paths and not any(
        matches(rule.delivery.paths, edit.file) for edit in work.edits
    )
    if rule.when_code or not is_outside_its_paths:
        on_the_work = [*_by_code(in_order, work, rule.delivery.paths), *on_the_work]
    elif not on_the_work:
        on_the_work = _by_folder(work)

    request = subject_words(work.said.text)
    summary = subject_words(f"{rule.title} {rule.applies_when} {' '.join(rule.tags)} {talk}")
    asked = _shared(request, summary, weight) or _shared(request, subject_words(prose), weight)
    changes = on_the_work[:1]
    if asked and not intent_matches(rule.delivery.intent, one_line(work.said.text).lower()):
        changes.append(RuleChange("intent", max(asked, key=weight).lower(), "the request had that word."))
    return changes or ([] if rule.when_code else _by_folder(work)) or [_ALWAYS]


def for_a_new_rule(group: CorrectionGroup) -> list[RuleChange]:
    """Triggers of one kind, of which one would have fired before each of the latest corrections."""
    latest = group.corrections[-_WORKS_FOR_A_TRIGGER:]
    by_command = [_by_command(subject_words(one.said.text).values(), one.work) for one in latest]
    by_code = [list(_by_code(_NAME.findall(one.said.text), one.work, paths=())) for one in latest]
    for proposals in (by_command, by_code):
        if all(proposals):
            return [of_one[0] for of_one in proposals]
    for word, typed in subject_words(" ".join(group.words)).items():
        if all(word in subject_words(one.work.said.text) for one in latest):
            return [RuleChange("intent", typed.lower(), "each request had that word.")]
    first, *others = (_by_folder(one.work) for one in latest)
    return first if first and all(other == first for other in others) else [_ALWAYS]


def _shared(request: dict[QueryWord, str], other: dict[QueryWord, str], weight: Callable[[str], float]) -> list[str]:
    return [typed for word, typed in request.items() if word in other and weight(typed)]


def _trigger_that_matches(rule: Rule, work: Exchange, findings: EditFindings) -> str:
    if rule.ref in findings.triggered:
        return "whenCode" if rule.when_code else "violatedBy"
    if rule.paths and not rule.when_code and any(matches(rule.paths, edit.file) for edit in work.edits if edit.file):
        return "paths"
    if rule.delivery.commands and any(command_matches(rule.delivery.commands, line) for line in work.commands):
        return "whenCommand"
    return ""


def _by_code(names: Iterable[str], work: Exchange, paths: Sequence[str]) -> Iterator[RuleChange]:
    """A plain word, such as `key`, stands in all kinds of code. It serves only where it is called."""
    for name in names:
        ending = r"\(" if _PLAIN_WORD.fullmatch(name) else r"\b"
        pattern = r"\b" + name.replace(".", r"\.") + ending
        for edit in work.edits if name not in _KEYWORDS_BEFORE_A_BRACKET else ():
            if _extension(edit.file) and re.search(pattern, edit.text):
                files = "" if paths and matches(paths, edit.file) else f"**/*{_extension(edit.file)}"
                yield RuleChange("whenCode", pattern, "the agent's edit had that.", files)


def _by_command(words: Iterable[str], work: Exchange) -> list[RuleChange]:
    """A program with its subcommand, where one of the words names either."""
    wanted = subject_words(" ".join(words))
    changes = []
    for line in reversed(work.commands):
        for program, subcommand in re.findall(r"(?:^|&& |; )([a-z][\w-]*)( [a-z][a-z-]*(?![\w./]))?", line):
            if program not in _ONLY_LOOK_AROUND and not wanted.keys().isdisjoint(subject_words(program + subcommand)):
                changes.append(RuleChange("whenCommand", program + subcommand, "the agent ran that."))
    return changes


def _by_folder(work: Exchange) -> list[RuleChange]:
    """Files like the last that was edited, and beside it."""
    for edit in reversed(work.edits):
        if extension := _extension(edit.file):
            folder = re.sub(r"[^\w./@-]", "?", posixpath.dirname(edit.file))
            return [RuleChange("paths", f"{folder}/*{extension}", "the agent edited such a file.")]
    return []


def _extension(file: str) -> str:
    found = re.search(r"\.\w+$", file)
    return found[0] if found else ""
