"""The keys that `draft` writes, and which of them a rule may be given without harm."""

from collections.abc import Collection
from dataclasses import dataclass

from rulefold.agents.sync.hook_table import items_by_globs
from rulefold.compiler.parse.code_patterns import WHEN_CODE
from rulefold.markdown.frontmatter import near_miss
from rulefold.model.build import Build
from rulefold.model.invocation import is_manual
from rulefold.model.keys import RULE_SPELLINGS
from rulefold.model.rule import Rule
from rulefold.model.skill import Skill

APPLIES_WHEN = "appliesWhen"
PATHS = "paths"
REQUIRES_SELECTED = "requiresSelected"
REVIEW_WITH = "reviewWith"
DRAFTED_KEYS = (APPLIES_WHEN, PATHS, WHEN_CODE, REQUIRES_SELECTED, REVIEW_WITH)
"""In the order in which they are written."""

ALREADY_WRITTEN = "the rule has this key already"
_IGNORED_FRONTMATTER = ("misplaced-frontmatter", "fenced-file")


@dataclass(frozen=True)
class OpenKeys:
    """Says which keys are open to a draft, for the rules of one skill."""

    skill: Skill
    arriving_by_paths: Collection[str]
    """The refs of the rules that the hook delivers on any edit of a matching file."""
    files_with_ignored_keys: Collection[str]

    @classmethod
    def of(cls, skill: Skill, build: Build) -> "OpenKeys":
        arriving = {item for items in items_by_globs(build).values() for item in items}
        return cls(skill, arriving, {found.file for found in build.diagnostics if found.code in _IGNORED_FRONTMATTER})

    def for_rule(self, rule: Rule) -> list[str]:
        return [key for key in DRAFTED_KEYS if not self.why_closed(rule, key)]

    def why_closed(self, rule: Rule, key: str) -> str:
        """Why a rule must not be given a key. It is empty when it may."""
        if _has_key(rule, key):
            return ALREADY_WRITTEN
        if rule.delivery.reaches_no_agent:
            return "no agent gets the rule"
        if rule.fields.at.file in self.files_with_ignored_keys:
            return "the build ignores the frontmatter in its file; mend that first"
        if rule.required_on_completion and key in (APPLIES_WHEN, PATHS, WHEN_CODE):
            return "it is selected in every task"
        if key == WHEN_CODE and (rule.paths or rule.ref in self.arriving_by_paths):
            return "it arrives by `paths` today, and would then arrive only when a pattern matches"
        if key == WHEN_CODE and rule.delivery.agents_with("lazy"):
            return "it is lazy, and would lose its row in the entry file"
        if key == WHEN_CODE and is_manual(self.skill.header):
            return "its skill is manual-only, and a pattern would bring it unasked"
        if key == PATHS:
            return self._why_no_paths(rule)
        return ""

    def _why_no_paths(self, rule: Rule) -> str:
        if rule.delivery.paths:
            return "it has the `paths` of its skill"
        if _has_key(rule, WHEN_CODE) or rule.violated_by:
            return "they would narrow the patterns that it has"
        if rule.replaces or rule.delivery.agents_with("lazy", "always") or is_manual(self.skill.header):
            return "they would change how agents load it"
        return ""


def _has_key(rule: Rule, key: str) -> bool:
    """Whether a person has spoken: with an empty value, an override, a misspelt key or a "Trigger" section too."""
    written = {*rule.fields.values, *rule.fields.lines, *rule.fields.overridden}
    if key in written or (key == APPLIES_WHEN and rule.applies_when):
        return True
    return any(near_miss(name, RULE_SPELLINGS) == key for name in written if name not in RULE_SPELLINGS)
