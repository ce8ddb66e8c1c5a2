"""The text of a rulebook's own SKILL.md that its router keeps, and GUIDE.md, which has all of it.

Only what the index and the router's steps do better is left out of the router. In doubt, text stays.
The entries of withdrawn rules are in neither page.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from rulefold.base.diagnostics import Report
from rulefold.compiler.render.carried import moved_files
from rulefold.compiler.render.entries import RuleNames, opening_name, withdrawn_entries
from rulefold.compiler.render.links import Linker
from rulefold.markdown.embedding import embedded, top_heading_level, whole
from rulefold.model import layout
from rulefold.model.document import Block, Document
from rulefold.model.skill import Skill

_FEWEST_LISTED_RULES = 8  # a shorter list costs little, and may be steps in an order
_LONGEST_ENTRY = 300  # characters; a longer item says more than a line of the index
_WORD = re.compile(r"[\w./-]+")
_PATH_OF_A_PAGE = re.compile(r"(?<![\w./-])(?:\./)?(?P<path>\w[\w./-]*\.(?:mdx?|mdc))(?![\w-])")


class AuthorsPart(NamedTuple):
    """The author's part of a router, and what our part must say about it."""

    text: str
    lacks_a_list: bool
    """Whether a list of rules was left out."""
    moved_files: Mapping[str, str]
    """The files that the text names, and that have other paths in the build."""


_NO_PART = AuthorsPart("", lacks_a_list=False, moved_files={})


class _RuleList(NamedTuple):
    """A list or table that does nothing but name rules."""

    blocks: list[Block]
    rule_ids: set[str]


def guide_page(skill: Skill, guide: Document, linker: Linker) -> str:
    lines = linker.lines(skill.name, guide, layout.GUIDE)
    return whole(_without(withdrawn_entries(skill, guide), guide, lines)) + "\n"


def instructions_of(skill: Skill, linker: Linker, report: Report) -> AuthorsPart:
    guide = skill.guide
    if not guide:
        return _NO_PART
    kept_whole = f"the whole text is kept as {skill.name}/{layout.GUIDE}"
    if _is_a_router(guide):
        report.note("kept-guide", guide.at, f"this file tells how to use the index, as the router does; {kept_whole}")
        return _NO_PART

    lists = _lists_that_the_index_replaces(skill, guide)
    if lists:
        report.note("kept-guide", guide.at, f"the index takes the place of this file's list of rules; {kept_whole}")
    left_out = withdrawn_entries(skill, guide) | {line for block in lists for line in range(block.start, block.end)}

    # Only a rule's path surely means the skill's own file. "AGENTS.md" may as well be the project's.
    def rule_path(mention: re.Match[str]) -> str:
        return linker.rule_path(skill.name, mention["path"]) or mention[0]

    lines = _without(left_out, guide, linker.lines(skill.name, guide, layout.ROUTER))
    text = _PATH_OF_A_PAGE.sub(rule_path, embedded(guide, lines, top_heading_level(guide) or 1))
    without_addresses = _without(left_out, guide, guide.relinked(lambda _link: ""))
    return AuthorsPart(text, bool(lists), moved_files(without_addresses, skill, linker.handbook_name))


def _is_a_router(guide: Document) -> bool:
    """Whether the author wrote steps for the very layers that a build makes. Two sets of steps would conflict."""
    text = "\n".join(guide.lines)
    return layout.INDEX in text and f"{layout.CONTRACTS}/" in text


def _lists_that_the_index_replaces(skill: Skill, guide: Document) -> list[Block]:
    """The lists that have a section to themselves. Prose beside a list, such as "Skip these if", is about it."""
    listings = list(_listings(guide, RuleNames(skill)))
    listed = {rule_id for listing in listings for rule_id in listing.rule_ids}
    if len(listed) < max(_FEWEST_LISTED_RULES, len(skill.rules) / 2):
        return []
    in_a_listing = {block for listing in listings for block in listing.blocks}
    replaced = []
    for _is_heading, section in groupby(guide.blocks, lambda block: block.kind == "heading" and not block.nested):
        content = [block for block in section if block.kind not in ("rule", "definition")]
        if in_a_listing.issuperset(content):
            replaced += content
    return replaced


def _listings(guide: Document, names: RuleNames) -> Iterator[_RuleList]:
    """A list that a sentence leads into is none: "Always apply these:" is an instruction."""
    is_announced = False
    for _root, group in groupby(guide.blocks, lambda block: block.root):
        blocks = list(group)
        named = [_rules_listed_by(block, names) for block in blocks]
        if not is_announced and all(ids is not None for ids in named):
            yield _RuleList(blocks, {rule_id for ids in named for rule_id in ids or ()})
        is_announced = blocks[-1].kind == "paragraph" and blocks[-1].text.rstrip("*_ ").endswith((":", "："))


def _rules_listed_by(block: Block, names: RuleNames) -> set[str] | None:
    """The rules that a list item or a table names. None when it does more than that."""
    if block.kind == "table":
        _head, _line, *rows = block.text.strip().split("\n")
        in_rows = [set(filter(None, map(names.rule_called, _WORD.findall(row)))) for row in rows]
        is_listing = bool(rows) and all(in_rows) and all(len(row) <= _LONGEST_ENTRY for row in rows)
        return set().union(*in_rows) if is_listing else None

    if block.kind != "paragraph" or not block.nested or len(block.text) > _LONGEST_ENTRY:
        return None
    name = opening_name(block.text)
    if layout.rule_id_of(name.partition("#")[0]) == "_sections":
        return set()
    rule_id = names.rule_called(name)
    return {rule_id} if rule_id else None


def _without(left_out: set[int], guide: Document, lines: Sequence[str]) -> list[str]:
    """The guide's `lines` without these, and without the headings and blank lines that they alone needed."""
    gone = set(left_out)
    for heading in _emptied_headings(guide, left_out):
        gone.update(range(heading.start, heading.end))

    kept: list[str] = []
    for number, line in enumerate(lines):
        if number - 1 in gone and not line.strip() and not (kept and kept[-1].strip()):
            gone.add(number)
        if number not in gone:
            kept.append(line)
    return kept


def _emptied_headings(guide: Document, left_out: set[int]) -> Iterator[Block]:
    """The headings under which something stood, and nothing stays."""
    for index, heading in enumerate(guide.blocks):
        if heading.kind != "heading" or heading.nested:
            continue
        below = []
        for later in range(index + 1, len(guide.blocks)):
            block = guide.blocks[later]
            if block.kind == "heading" and block.level <= heading.level:
                break
            if block.kind not in ("heading", "rule"):
                below.append(block.start)
        if below and left_out.issuperset(below):
            yield heading
