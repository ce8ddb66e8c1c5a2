"""The site's table of contents, which scripts/navigation.js reads.

It is one file that all pages share. Written into each page, it would grow with the square of the rules.
"""

from urllib.parse import quote

from rulefold.base.formats import Record
from rulefold.model.build import Build
from rulefold.model.catalog import Entry
from rulefold.model.skill import Skill
from rulefold.reports.site import addresses

_LONGEST_LIST = 100


class ListedRule(Record, frozen=True):
    code: str
    title: str
    address: str


class ListedSection(Record, frozen=True):
    title: str
    rules: list[ListedRule]


class ListedSkill(Record, frozen=True):
    title: str
    address: str
    about: str
    """Its name and description, by which the search finds it."""
    sections: list[ListedSection]


def table_of_contents(build: Build) -> list[ListedSkill]:
    """All skills by name, so that their rules stand in index order."""
    listed = []
    for skill in sorted(build.skills, key=lambda skill: skill.name):
        sections: list[ListedSection] = []
        for title, entries in entries_by_section(skill, build).items():
            sections += _in_pieces(title, [_listed(entry) for entry in entries])
        address = quote(addresses.skill_page(skill.name))
        listed.append(ListedSkill(skill.title, address, f"{skill.name} {skill.description}", sections))
    return listed


def entries_by_section(skill: Skill, build: Build) -> dict[str, list[Entry]]:
    """A skill's rules under the titles of its sections. The title is empty for rules that have no section."""
    grouped: dict[str, list[Entry]] = {section.title: [] for section in skill.sections}
    for rule in skill.rules:
        grouped[rule.section].append(build.catalog.rules[rule.ref])
    return grouped


def _in_pieces(title: str, rules: list[ListedRule]) -> list[ListedSection]:
    """Each page unfolds its own section in the sidebar, so a very long section is listed as several."""
    if len(rules) <= _LONGEST_LIST:
        return [ListedSection(title, rules)]
    pieces = [rules[start : start + _LONGEST_LIST] for start in range(0, len(rules), _LONGEST_LIST)]
    return [ListedSection(f"{title} {piece[0].code}–{piece[-1].code}".strip(), piece) for piece in pieces]


def _listed(entry: Entry) -> ListedRule:
    return ListedRule(entry.code, entry.title, quote(addresses.rule_page(entry.ref)))
