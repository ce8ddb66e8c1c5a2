"""From checked skills to the catalog: full refs, index codes and digests."""

import hashlib
import itertools
import re
import string
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from rulefold.base import limits
from rulefold.base.formats import encode_json
from rulefold.base.settings import Settings
from rulefold.model.catalog import Catalog, Entry, SkillRouting
from rulefold.model.ref import RuleRef
from rulefold.model.rule import Rule
from rulefold.model.skill import Skill

# Raise this when the same sources start to give pages that an agent would act on differently.
RENDERER_VERSION = 1


def route(skills: Sequence[Skill], settings: Settings) -> Catalog:
    routed = [skill for skill in skills if skill.rules]
    taken: set[str] = set()
    entries: dict[str, list[Entry]] = {}
    for skill in sorted(routed, key=lambda skill: (len(skill.name), skill.name)):
        # A prefix for each skill keeps its codes still when another skill gains a rule.
        prefix = next(letters for letters in _prefixes(skill.name) if letters not in taken)
        taken.add(prefix)
        entries[skill.name] = [_entry(skill, rule, f"{prefix}{n}", settings) for n, rule in enumerate(skill.rules, 1)]
    codes = {entry.ref: entry.code for held in entries.values() for entry in held}
    return Catalog(
        SkillRouting(
            format=1,
            name=skill.name,
            title=skill.title,
            description=skill.description,
            digest=_digest(skill, entries[skill.name], codes),
            handbook=settings.handbook_name,
            rules=tuple(entries[skill.name]),
            scope=skill.scope,
            paths=skill.delivery.paths,
            companions=skill.companions,
        )
        for skill in routed
    )


def _prefixes(name: str) -> Iterator[str]:
    words = re.findall("[A-Z]+", name.upper()) or ["S"]
    yield from (words[0][0], "".join(word[0] for word in words[:3]), words[0][:2], words[0][:3])
    for length in itertools.count(1):
        yield from (words[0][0] + "".join(more) for more in itertools.product(string.ascii_uppercase, repeat=length))


def _entry(skill: Skill, rule: Rule, code: str, settings: Settings) -> Entry:
    return Entry(
        ref=rule.ref,
        code=code,
        title=rule.title,
        impact=rule.impact,
        applies_when=rule.applies_when or rule.title,
        section=rule.section,
        read_in_full=(rule.read_in_full or rule.impact.at_least(settings.expand_level)) and _is_read_whole(rule),
        required_on_completion=rule.required_on_completion,
        requires_selected=rule.requires_selected,
        review_with=rule.review_with,
        tags=rule.tags,
        paths=rule.paths,
    )


def _is_read_whole(rule: Rule) -> bool:
    """A client would cut a longer rule, so its contract is read instead. The margin is for the title and links."""
    margin = 500 + len(rule.title.encode()) + 200 * len(rule.requires_selected) + 40 * len(rule.body.links)
    return len("\n".join(rule.body.lines).encode()) + margin <= limits.READ_BYTES


def _digest(skill: Skill, entries: list[Entry], codes: dict[RuleRef, str]) -> str:
    """Covers all that a selection rests on. The expand level is left out: it changes no selection."""
    covered = (
        RENDERER_VERSION,
        skill.scope,
        skill.companions,
        [replace(entry, read_in_full=False) for entry in entries],
        [codes[target] for entry in entries for target in entry.review_with],
        ["\n".join(rule.body.lines).strip("\n") for rule in skill.rules],
    )
    return "sha256:" + hashlib.sha256(encode_json(covered)).hexdigest()
