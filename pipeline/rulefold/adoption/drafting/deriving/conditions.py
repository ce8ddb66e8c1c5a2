"""A condition made of a rule's title and the names that its examples use."""

from collections.abc import Mapping, Sequence

from rulefold.adoption.drafting.deriving.candidates import PatternCandidate
from rulefold.model.rule import Rule
from rulefold.model.skill import Skill

_MOST_NAMES = 3  # every task pays for the index
_LOWEST_SCORE = 0.4


def conditions_for(
    skill: Skill, candidates: Mapping[Rule, Sequence[PatternCandidate]], most_chars: int
) -> dict[Rule, str]:
    """A condition takes the title's place in the index, so it holds the whole title. It is empty if it adds nothing."""
    wanting = [rule for rule in skill.rules if not rule.applies_when]
    conditions = {rule: _condition(rule.title, candidates[rule], most_chars) for rule in wanting}
    if all(conditions.values()):  # the index then loses its headings, which a title may need to make sense
        return {rule: _condition(_with_section(rule, skill), candidates[rule], most_chars) for rule in wanting}
    return conditions


def _with_section(rule: Rule, skill: Skill) -> str:
    section = next((section for section in skill.sections if section.title == rule.section), None)
    if not section or not section.title or len(skill.sections) == 1 or rule.id.startswith(section.prefixes):
        return rule.title
    return f"{section.title}: {rule.title}"


def _condition(title: str, candidates: Sequence[PatternCandidate], most_chars: int) -> str:
    names: list[str] = []
    for candidate in candidates:
        word = candidate.name.strip(".@<>()").lower()
        is_new = word not in " ".join([title, *names]).lower()
        if word and is_new and candidate.score >= _LOWEST_SCORE:
            names.append(candidate.name)
    for count in range(min(len(names), _MOST_NAMES), 0, -1):
        examples = ", ".join(f"`{name}`" for name in names[:count])
        condition = f"{title.rstrip('.')} (e.g. {examples})"
        if len(condition) <= most_chars:
            return condition
    return ""
