"""The other rules that a rule's text leads to."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from rulefold.base.text import is_external, slug
from rulefold.model.layout import rule_id_of
from rulefold.model.rule import Rule
from rulefold.model.skill import Skill

_WEB_ADDRESS = re.compile(r"https?://\S+")
_POSSIBLE_ID = re.compile(r"(?<![\w/-])\w+(?:-\w+)+")
_FEWEST_WORDS_IN_A_TITLE = 3
_QUOTED = re.compile(r"""["“*_]([^"“”*_\n]{8,120})["”*_]""")


def linked_rules(skill: Skill) -> dict[Rule, list[Rule]]:
    """For each rule: those of its skill that it links to, names by their ids, or quotes by their titles."""
    by_name = {slug(rule.title): rule for rule in skill.rules if len(rule.title.split()) >= _FEWEST_WORDS_IN_A_TITLE}
    by_name |= {rule.id.casefold(): rule for rule in skill.rules}
    linked = {}
    for rule in skill.rules:
        found = [by_name[name] for name in _names_in(rule, skill) if name in by_name]
        linked[rule] = [other for other in dict.fromkeys(found) if other is not rule]
    return linked


def _names_in(rule: Rule, skill: Skill) -> Iterator[str]:
    for link in rule.body.links:
        address, _, fragment = unquote(link.destination.partition("|")[0]).partition("#")
        folders = address.split("/")[:-1]
        leaves_the_skill = folders.count("..") >= max(rule.body.path.count("/") + 1, 1) and skill.name not in folders
        if not is_external(address) and not leaves_the_skill:
            yield (rule_id_of(address) if address else fragment).casefold()
    for block in rule.body.blocks:
        if block.kind != "code":
            prose = _WEB_ADDRESS.sub(" ", block.text)
            yield from (name.casefold() for name in _POSSIBLE_ID.findall(prose))
            yield from map(slug, _QUOTED.findall(prose))
