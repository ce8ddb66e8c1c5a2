"""Propose keys for a skill's rules from their own text."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rulefold.adoption.drafting.commits import RecentChanges
from rulefold.adoption.drafting.deriving.candidates import PatternCandidate
from rulefold.adoption.drafting.deriving.conditions import conditions_for
from rulefold.adoption.drafting.deriving.links import linked_rules
from rulefold.adoption.drafting.deriving.ranking import candidates_by_rule
from rulefold.adoption.drafting.deriving.snippets import Snippet, snippets_of_skill
from rulefold.adoption.drafting.drafts import SkillDraft, as_written
from rulefold.adoption.drafting.keys import APPLIES_WHEN, PATHS, REVIEW_WITH, OpenKeys
from rulefold.adoption.drafting.languages import globs_for
from rulefold.base.settings import Settings
from rulefold.compiler.parse.code_patterns import WHEN_CODE
from rulefold.model.code_pattern import CodePattern
from rulefold.model.rule import Rule

_MOST_PATTERNS = 6
_MOST_PAIRS = 3
_GOOD_SCORE = 0.3
_MOST_TRIED = 20
_MOST_EDGES = 5  # a rule that leads to more is a table of contents
_ALL_BUT_PROSE = ("**", "!**/*.{md,mdx,rst,txt}")
_PHRASE_OR_NAME = re.compile(r"\\s\+|_|\\bselect\\b")


class _Option(NamedTuple):
    """A candidate, as a pattern with all the files that it would look at."""

    candidate: PatternCandidate
    pattern: CodePattern


def derive_draft(open_keys: OpenKeys, changes: RecentChanges, settings: Settings) -> SkillDraft:
    skill = open_keys.skill
    snippets = snippets_of_skill(skill, settings.examples)
    candidates = candidates_by_rule(snippets)
    conditions = conditions_for(skill, candidates, settings.lint.condition_chars)
    links = linked_rules(skill)

    keys = {rule: open_keys.for_rule(rule) for rule in skill.rules}
    paths = {rule: _paths(snippets[rule]) if PATHS in keys[rule] else () for rule in skill.rules}
    options = {
        rule: [_option(candidate, rule.delivery.paths or paths[rule]) for candidate in candidates[rule][:_MOST_TRIED]]
        for rule in skill.rules
        if WHEN_CODE in keys[rule]
    }
    objections = changes.objections(option.pattern for of_rule in options.values() for option in of_rule)

    draft = SkillDraft()
    for rule in skill.rules:
        if APPLIES_WHEN in keys[rule]:
            draft.propose(rule.ref, APPLIES_WHEN, conditions[rule])
        if patterns := _chosen(rule, options.get(rule, ()), objections, draft):
            usual_files = rule.delivery.paths or paths[rule]
            entries = [one.pattern if one.files == usual_files else as_written(one) for one in patterns]
            draft.propose(rule.ref, WHEN_CODE, entries)
            draft.propose(rule.ref, PATHS, list(paths[rule]))  # alone, they would bring the rule on every edit
        if REVIEW_WITH in keys[rule]:
            draft.propose(rule.ref, REVIEW_WITH, _edges(rule, links[rule]))
    return draft


def _paths(snippets: Sequence[Snippet]) -> tuple[str, ...]:
    """They hide the rule from the index for other files, so a language that may stand anywhere gets none."""
    languages = [snippet.language for snippet in snippets]
    if any(language.is_guest or not language.extensions for language in languages):
        return ()
    return globs_for(tuple(extension for language in languages for extension in language.extensions))


def _option(candidate: PatternCandidate, usual_files: tuple[str, ...]) -> _Option:
    regex, files = candidate.regex, usual_files or globs_for(candidate.language.extensions)
    if candidate.language.is_made_of_words:
        regex = f"(?i){regex}"
        if _PHRASE_OR_NAME.search(regex):  # a lone word would mean something else in other files
            files = usual_files or _ALL_BUT_PROSE
    return _Option(candidate, CodePattern(pattern=regex, files=files))


def _chosen(
    rule: Rule, options: Sequence[_Option], objections: Mapping[CodePattern, str], draft: SkillDraft
) -> list[CodePattern]:
    """The best few. A narrower pattern takes the place of one that is dropped, and gives way to one that is not."""
    chosen: list[_Option] = []
    for option in options:
        if len(chosen) == _MOST_PATTERNS:
            break
        if any(_covers(earlier, option) for earlier in chosen):
            continue
        if option.candidate.is_common and len(chosen) >= _room_for_common(option.candidate):
            continue
        if _repeats_a_pair(option.candidate, [earlier.candidate for earlier in chosen]):
            continue
        if option.pattern in objections:
            draft.drop(rule.ref, WHEN_CODE, objections[option.pattern], option.pattern.pattern)
        else:
            chosen = [*(earlier for earlier in chosen if not _covers(option, earlier)), option]
    return [option.pattern for option in chosen]


def _room_for_common(candidate: PatternCandidate) -> int:
    """A pattern that many rules have is taken only by a rule that has fewer better ones than this."""
    return 3 if candidate.score >= _GOOD_SCORE else 1


def _repeats_a_pair(candidate: PatternCandidate, chosen: Sequence[PatternCandidate]) -> bool:
    """A few marks make many pairs, which would all find the same code."""
    pairs = [set(earlier.parts) for earlier in chosen if len(earlier.parts) > 1]
    if len(candidate.parts) == 1:
        return False
    return len(pairs) >= _MOST_PAIRS or set(candidate.parts) in pairs


def _covers(wide: _Option, narrow: _Option) -> bool:
    """Whether one pattern finds all that another does."""
    sees_its_files = wide.pattern.files in ((), _ALL_BUT_PROSE, narrow.pattern.files)
    return sees_its_files and any(wide.candidate.regex in part for part in narrow.candidate.parts)


def _edges(rule: Rule, linked: Sequence[Rule]) -> list[str]:
    """A link only says "see also", and a required rule would cost tokens on every selection."""
    targets = [other for other in linked if other.ref not in rule.requires_selected]
    ids = [other.id for other in targets if not other.delivery.reaches_no_agent]
    return ids if len(ids) <= _MOST_EDGES else []
