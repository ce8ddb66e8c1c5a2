"""Check an agent's draft part by part. What fails is dropped with its reason, and the rest is kept."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from rulefold.adoption.drafting.commits import RecentChanges
from rulefold.adoption.drafting.drafts import SkillDraft, as_written
from rulefold.adoption.drafting.keys import (
    APPLIES_WHEN,
    DRAFTED_KEYS,
    PATHS,
    REQUIRES_SELECTED,
    REVIEW_WITH,
    OpenKeys,
)
from rulefold.adoption.drafting.languages import ExampleLanguage, language_named
from rulefold.base.diagnostics import Position, RulefoldError, did_you_mean
from rulefold.base.settings import Settings
from rulefold.base.text import one_line, printable
from rulefold.base.words import terms
from rulefold.compiler.check.code_patterns import is_found
from rulefold.compiler.parse.code_patterns import WHEN_CODE, code_pattern
from rulefold.compiler.parse.example_code import example_code
from rulefold.compiler.parse.literals import needed_literals
from rulefold.compiler.parse.paths import read_paths
from rulefold.model.code_pattern import CodePattern
from rulefold.model.fields import Fields
from rulefold.model.ref import RuleRef
from rulefold.model.rule import Rule

_NOWHERE = Position("")
_MOST_ITEMS = 8
_FEWEST_RULES_TO_COMPARE = 6
_MOST_RULES_TO_COMPARE = 200
_RUN_CHARS = 200  # enough for nested repeats to run away, and too few to trouble a plain `.*`


@dataclass
class AnswerChecker:
    """Puts the sound parts of an agent's answers into a draft."""

    open_keys: OpenKeys
    settings: Settings
    draft: SkillDraft
    _patterns: dict[Rule, list[CodePattern]] = field(default_factory=dict)
    """They wait for `finish`, like the paths, so that the commits are searched once."""
    _paths: dict[Rule, tuple[str, ...]] = field(default_factory=dict)

    def take(self, answer: Mapping[str, Any], asked: Sequence[Rule]) -> None:
        """One answer, which has a table for each of the rules that were asked about."""
        unanswered = {rule.ref: rule for rule in asked}
        for name, table in answer.items():
            ref = RuleRef.written_in(self.open_keys.skill.name, name)
            rule = unanswered.pop(ref, None)
            if not rule:
                self.draft.drop(ref, "", "this is none of the rules that were asked about")
            elif not isinstance(table, dict):
                self.draft.drop(ref, "", "the answer for a rule must be a table")
            else:
                for key in sorted(table, key=lambda key: key == REVIEW_WITH):  # which gives way to a required rule
                    self._take_key(rule, key, table[key])

    def finish(self, changes: RecentChanges) -> None:
        """Try the patterns on the commits, and propose those that are left, with their paths."""

        def with_its_files(pattern: CodePattern, rule: Rule) -> CodePattern:
            return replace(pattern, files=pattern.files or self._paths.get(rule) or rule.delivery.paths)

        objections = changes.objections(
            with_its_files(pattern, rule) for rule, patterns in self._patterns.items() for pattern in patterns
        )
        for rule, patterns in self._patterns.items():
            kept = []
            for pattern in dict.fromkeys(patterns):
                if why := objections.get(with_its_files(pattern, rule)):
                    self.draft.drop(rule.ref, WHEN_CODE, why, pattern.pattern)
                else:
                    kept.append(as_written(pattern))
            self.draft.propose(rule.ref, WHEN_CODE, kept)
        for rule, paths in self._paths.items():
            if WHEN_CODE in self.draft.values.get(rule.ref, {}):
                self.draft.propose(rule.ref, PATHS, list(paths))
            else:
                why = "without `whenCode`, they would bring the rule on every edit"
                self.draft.drop(rule.ref, PATHS, why, ", ".join(paths))

    def _take_key(self, rule: Rule, key: str, value: Any) -> None:
        if key not in DRAFTED_KEYS:
            self.draft.drop(rule.ref, key, f"this is no key that is drafted{did_you_mean(key, DRAFTED_KEYS)}")
            return
        if value in ("", []):
            return
        if why := self.open_keys.why_closed(rule, key):
            self.draft.drop(rule.ref, key, why)
            return

        # The globs of `paths` stand or fall together, since the rest would hide the rule from a dropped one's files.
        items = value if isinstance(value, list) and key not in (APPLIES_WHEN, PATHS) else [value]
        for item in items[:_MOST_ITEMS]:
            try:
                self._take_item(rule, key, item)
            except ValueError as error:
                self.draft.drop(rule.ref, key, str(error), item)
            except RulefoldError as error:
                self.draft.drop(rule.ref, key, error.diagnostics[0].message, item)
        if len(items) > _MOST_ITEMS:
            self.draft.drop(rule.ref, key, f"only the first {_MOST_ITEMS} items are taken")

    def _take_item(self, rule: Rule, key: str, item: Any) -> None:
        if key == APPLIES_WHEN:
            self.draft.propose(rule.ref, key, self._condition(rule, item))
        elif key == PATHS:
            self._paths[rule] = self._globs(rule, item)
        elif key == WHEN_CODE:
            pattern = self._pattern(rule, item)
            self._patterns.setdefault(rule, []).append(pattern)
        else:
            earlier = self.draft.values.get(rule.ref, {}).get(key, [])
            self.draft.propose(rule.ref, key, list(dict.fromkeys([*earlier, self._target(rule, key, item)])))

    def _condition(self, rule: Rule, written: Any) -> str:
        condition = one_line(_text(written))
        limit = self.settings.lint.condition_chars
        if len(condition) > limit:
            raise ValueError(f"it has {len(condition)} characters, over {limit}")
        if "!`" in condition:
            raise ValueError("a client could run a part of it as a command")
        if len(condition) < len(rule.title) or terms(condition) == terms(rule.title):
            raise ValueError("it says no more than the title, whose place it would take")
        return condition

    def _globs(self, rule: Rule, written: Any) -> tuple[str, ...]:
        globs = [_text(glob) for glob in (written if isinstance(written, list) else [written])]
        if any(language.is_made_of_words for language in _languages_of(rule)):
            raise ValueError("they would hide the rule from other files that hold SQL")
        paths = read_paths(Fields(_NOWHERE, {PATHS: globs}))
        _check_extensions(paths, rule)
        return paths

    def _pattern(self, rule: Rule, written: Any) -> CodePattern:
        entry = written if isinstance(written, dict) else {"pattern": written}
        if not entry.keys() <= {"pattern", "files"}:
            raise ValueError("an entry takes only `pattern` and `files`")
        pattern = code_pattern(entry, WHEN_CODE, _NOWHERE)
        for text in (pattern.pattern, *pattern.files):
            _text(text)
        _check_extensions(pattern.files, rule)
        needs = needed_literals(pattern.pattern)
        if not needs:
            raise ValueError("it holds no literal text, so it would be run on every edit")
        try:
            self._try_on_long_runs(pattern, [choices[0] for choices in needs])
            self._try_on_examples(pattern, rule)
        except TimeoutError:
            raise ValueError("it takes too long") from None
        return pattern

    def _try_on_long_runs(self, pattern: CodePattern, literals: Sequence[str]) -> None:
        in_any_case = replace(pattern, pattern=f"(?i){pattern.pattern}")  # since the literals are in lower case
        for start in literals:
            for filler in (start, "a", " ", "a "):
                is_found(in_any_case, f"{start}{filler * _RUN_CHARS}\0")

    def _try_on_examples(self, pattern: CodePattern, rule: Rule) -> None:
        """A name that only the prose gives counts too."""
        if self._code[rule] and not is_found(pattern, "\n".join(rule.body.lines)):
            raise ValueError("it matches none of the rule's examples")
        others = [code for other, code in self._code.items() if code and other is not rule][:_MOST_RULES_TO_COMPARE]
        matched = sum(is_found(pattern, code) for code in others)
        if len(others) >= _FEWEST_RULES_TO_COMPARE and 2 * matched > len(others):
            raise ValueError("it matches the examples of most other rules too")

    def _target(self, rule: Rule, key: str, written: Any) -> str:
        ref = RuleRef.written_in(rule.ref.skill, _text(written))
        target = next((other for other in self.open_keys.skill.rules if other.ref == ref), None)
        if not target or target.delivery.reaches_no_agent:
            raise ValueError("the skill has no such rule")
        if target is rule:
            raise ValueError("it is the rule itself")
        required = [*rule.requires_selected, *self.draft.values.get(rule.ref, {}).get(REQUIRES_SELECTED, [])]
        if ref in rule.review_with or (key == REVIEW_WITH and (ref in required or ref.id in required)):
            raise ValueError("the rule has an edge to it already")
        kept_from = set(target.delivery.agents_with("never")).difference(rule.delivery.agents_with("never"))
        if key == REQUIRES_SELECTED and kept_from:
            raise ValueError("some agents that get this rule never get that one")
        return target.id

    @cached_property
    def _code(self) -> dict[Rule, str]:
        return {
            rule: "\n".join(example.code for example in example_code(rule, self.settings.examples))
            for rule in self.open_keys.skill.rules
        }


def _languages_of(rule: Rule) -> list[ExampleLanguage]:
    named = (language_named(block.language.lower()) for block in rule.body.blocks if block.language)
    return [language for language in named if language]


def _check_extensions(globs: Sequence[str], rule: Rule) -> None:
    """Globs that all name extensions must name one of the examples' language, unless that may stand in any file."""
    languages = _languages_of(rule)
    if not languages or any(language.is_guest or not language.extensions for language in languages):
        return
    endings = [glob.rpartition("/")[2].partition(".")[2] for glob in globs if not glob.startswith("!")]
    if not endings or not all(endings) or any(ending.endswith("*") for ending in endings):
        return
    named = re.findall(r"\w+", " ".join(endings).lower())
    if not any(extension in named for language in languages for extension in language.extensions):
        raise ValueError("the globs name no file in the language of the rule's examples")


def _text(written: Any) -> str:
    if not isinstance(written, str):
        raise ValueError("it must be text")
    if printable(written) != written:
        raise ValueError("it holds an invisible character")
    return written
