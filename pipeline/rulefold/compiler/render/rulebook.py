"""The pages that are compiled from one rulebook."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rulefold.base.diagnostics import Diagnostic, Report
from rulefold.base.formats import dump_json
from rulefold.base.memo import remembered
from rulefold.base.progress import counted
from rulefold.base.text import page_of
from rulefold.compiler.render import bodies
from rulefold.compiler.render.handbook import render_handbook
from rulefold.compiler.render.index import render_index
from rulefold.compiler.render.instructions import guide_page, instructions_of
from rulefold.compiler.render.links import Linker
from rulefold.compiler.render.parts import in_parts
from rulefold.compiler.render.router import render_router
from rulefold.compiler.render.rule_page import required_rules, rule_page
from rulefold.markdown.embedding import embedded, whole
from rulefold.markdown.lossless import check_page
from rulefold.model import layout
from rulefold.model.catalog import Catalog, Entry
from rulefold.model.document import Document, Role
from rulefold.model.rule import Rule
from rulefold.model.skill import Skill

# Listed apart from `Role.in_contract`, so that the check of a contract does not share a fault with its making.
_MAY_LEAVE_A_CONTRACT = (Role.LABEL, Role.REFERENCE, Role.DIRECTIVE, Role.EXAMPLE, Role.LONG_CODE)


class _CheckedPages(NamedTuple):
    """A rule's files in one layer, by path, and an error for each block that they lack."""

    files: dict[str, bytes]
    losses: tuple[Diagnostic, ...]


def compiled_pages(skill: Skill, catalog: Catalog, linker: Linker, report: Report) -> Iterator[tuple[str, str | bytes]]:
    """The path and content of each file of a skill that has rules, but for those of `index_files`."""
    routing = catalog.skills[skill.name]
    yield layout.ROUTER, render_router(skill, routing.handbook, instructions_of(skill, linker, report))
    yield routing.handbook, render_handbook(skill, linker, report)
    rules = counted(skill.rules, f"rendering {skill.name}", at_least=500)
    for rule, entry in zip(rules, routing.rules, strict=True):
        yield from _rule_pages(rule, entry, linker, report)

    if skill.guide:
        yield layout.GUIDE, guide_page(skill, skill.guide, linker)
    if skill.background:
        yield layout.NOTES, _notes(skill, linker)


def index_files(skill: Skill, catalog: Catalog, linker: Linker) -> dict[str, str | bytes]:
    """The files that depend on how the index is nested."""
    return {**render_index(skill, catalog, linker), layout.ROUTING: dump_json(catalog.skills[skill.name])}


def _rule_pages(rule: Rule, entry: Entry, linker: Linker, report: Report) -> Iterator[tuple[str, bytes]]:
    requires = required_rules(entry)
    for layer, make_pages in ((layout.RULES, _full_rule), (layout.CONTRACTS, _contract)):
        path = layout.rule_page(layer, rule.id)
        lines = linker.lines(entry.skill, rule.body, path)
        depends_on = (rule.fingerprint, lines if rule.body.links else None, requires)
        pages = remembered(_CheckedPages, depends_on, make_pages, rule, path, lines, requires)
        report.extend(pages.losses)
        yield from pages.files.items()


def _full_rule(rule: Rule, path: str, lines: Sequence[str], requires: str) -> _CheckedPages:
    page = rule_page(rule.title, requires, whole(lines))
    report = Report()
    check_page(rule.body, rule.body.blocks, page, path, report)
    return _CheckedPages({path: page.encode()}, report.diagnostics)


def _contract(rule: Rule, path: str, lines: Sequence[str], requires: str) -> _CheckedPages:
    page = rule_page(rule.title, requires, bodies.contract(rule, lines))
    with_roles = zip(rule.body.blocks, rule.roles, strict=True)
    must_stay = [block for block, role in with_roles if role not in _MAY_LEAVE_A_CONTRACT]
    report = Report()
    check_page(rule.body, must_stay, page, path, report)
    files = {name: text.encode() for name, text in in_parts(path, page).items()}
    return _CheckedPages(files, report.diagnostics)


def _notes(skill: Skill, linker: Linker) -> str:
    """The page for the text that stands outside the rules."""

    def embed(document: Document, top_level: int) -> str:
        return embedded(document, linker.lines(skill.name, document, layout.NOTES), top_level)

    parts = [f"# {skill.title}: background"]
    if skill.introduction:
        parts.append(embed(skill.introduction, top_level=2))
    for section in skill.sections:
        if section.notes:
            parts += [f"## {section.title}", embed(section.notes, top_level=3)]
    if skill.closing:
        parts.append(embed(skill.closing, top_level=2))
    return page_of(f"{part}\n" for part in parts)
