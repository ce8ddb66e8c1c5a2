"""What a rule set holds, for people who browse it: its skills, their rules, and the file that each rule is in."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import sqlalchemy as sa

from rulefold.base.impact import Impact
from rulefold.model.skill import Skill
from rulefold.project.registry.client import RULES_FOLDER
from rulefold.servers.registry import rule_sets
from rulefold.servers.registry.evidence import skills_in

_OUTLINES_IN_MEMORY = 8


class OutlinedRule(NamedTuple):
    title: str
    impact: Impact
    applies_when: str
    has_guards: bool
    path: str
    """Of its document, which a whole handbook's rules share."""


class OutlinedSkill(NamedTuple):
    name: str
    description: str
    rules: list[OutlinedRule]
    paths: list[str]
    """Of all its documents."""

    @property
    def paths_without_rules(self) -> list[str]:
        with_rules = {rule.path for rule in self.rules}
        return [path for path in self.paths if path not in with_rules]


@dataclass(frozen=True)
class RuleSetOutline:
    skills: list[OutlinedSkill]

    def title_of(self, path: str) -> str:
        """The title of the one rule in a document. It is empty when that holds none, or several."""
        titles = [rule.title for skill in self.skills for rule in skill.rules if rule.path == path]
        return titles[0] if len(titles) == 1 else ""


@functools.lru_cache(maxsize=_OUTLINES_IN_MEMORY)
def outline_of(engine: sa.Engine, workspace: str, version: int) -> RuleSetOutline:
    with engine.connect() as connection:
        contents = rule_sets.contents_of(connection, workspace, version)
    files = {path.removeprefix(RULES_FOLDER): content for path, content in sorted(contents.items())}
    return RuleSetOutline([_outlined(skill) for skill in skills_in(workspace, files)])


def _outlined(skill: Skill) -> OutlinedSkill:
    rules = [
        OutlinedRule(rule.title, rule.impact, rule.applies_when, bool(rule.guards), rule.body.position(0).file)
        for rule in skill.rules
    ]
    return OutlinedSkill(skill.name, skill.description, rules, [f"{skill.location}/{path}" for path in skill.files])
