"""Every output file of every skill."""

import json
import re
from collections.abc import Iterator, Sequence

from rulefold.base.diagnostics import Diagnostic, Position, Report
from rulefold.base.formats import dump_json
from rulefold.base.memo import remembered
from rulefold.base.progress import counted
from rulefold.base.settings import Settings
from rulefold.base.text import as_text, canonical
from rulefold.compiler.render import bodies
from rulefold.compiler.render.handbook import render_handbook
from rulefold.compiler.render.index import render_index
from rulefold.compiler.render.links import Linker
from rulefold.compiler.render.parts import in_parts
from rulefold.compiler.render.rule_page import required_rules, rule_page
from rulefold.files.sources import is_markdown
from rulefold.markdown.blocks import parse_document
from rulefold.markdown.embedding import embedded, whole
from rulefold.markdown.frontmatter import dump_fields
from rulefold.markdown.lossless import check_page
from rulefold.markdown.templates import render
from rulefold.model import layout
from rulefold.model.catalog import Catalog, Entry
from rulefold.model.document import Document, Role
from rulefold.model.rule import Rule
from rulefold.model.skill import Skill

_REMOVABLE = (Role.LABEL, Role.REFERENCE, Role.DIRECTIVE, Role.EXAMPLE, Role.LONG_CODE)
# YAML forbids these characters unescaped, and some readers end the frontmatter at a `---` inside a value.
_UNSAFE_IN_HEADER = re.compile(r"[\x7f-\x9f\ufeff\ufffe\uffff]|(?<=--)-")


def render_layers(
    skills: Sequence[Skill], catalog: Catalog, settings: Settings, report: Report
) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """The outputs, and the sources that went into them, both by `skill/path`."""
    linker = Linker({skill.name: skill for skill in skills}, settings.handbook_name, report)
    files: dict[str, bytes] = {}
    sources: dict[str, bytes] = {}
    taken: set[str] = set()

    def add(skill: Skill, path: str, content: str | bytes) -> None:
        name = f"{skill.name}/{path}"
        if name.casefold() in taken:
            report.error("output-clash", skill.metadata.at, f"two outputs would both be {name}")
        taken.add(name.casefold())
        files[name] = content.encode() if isinstance(content, str) else content

    for skill in skills:
        pages = _routed_pages(skill, catalog, linker, report) if skill.rules else _copied_pages(skill)
        for path, content in pages:
            add(skill, path, content)
        sources |= {
            f"{skill.name}/{path}": skill.files[path] for path in (skill.inputs if skill.rules else skill.files)
        }

    # A carried page may link to more files, so the list grows while it is worked off.
    done: set[tuple[str, str]] = set()
    while waiting := sorted(linker.carried.keys() - done):
        for name, source in waiting:
            skill, path = linker.skills[name], linker.carried[name, source]
            sources[f"{name}/{source}"] = skill.files[source]
            add(skill, path, _carried_page(skill, source, path, linker))
        done.update(waiting)
    return dict(sorted(files.items())), sources


def _routed_pages(skill: Skill, catalog: Catalog, linker: Linker, report: Report) -> Iterator[tuple[str, str | bytes]]:
    routing = catalog.skills[skill.name]
    yield layout.ROUTER, render(__package__, "router", skill=skill, header=_header(skill), handbook=routing.handbook)
    yield from render_index(skill, catalog, linker)
    yield layout.ROUTING, dump_json(routing)
    yield routing.handbook, render_handbook(skill, linker, report)
    for rule, entry in zip(counted(skill.rules, f"rendering {skill.name}", at_least=500), routing.rules, strict=True):
        yield from _rule_pages(rule, entry, linker, report)

    if skill.guide:
        report.note("kept-guide", skill.guide.at, f"the body of this file is kept as {skill.name}/{layout.GUIDE}")
        yield layout.GUIDE, whole(linker.lines(skill.name, skill.guide, layout.GUIDE)) + "\n"
    if skill.background:

        def embed(document: Document, level: int) -> str:
            return embedded(document, linker.lines(skill.name, document, layout.NOTES), level)

        yield layout.NOTES, render(__package__, "notes", skill=skill, embed=embed)


def _rule_pages(rule: Rule, entry: Entry, linker: Linker, report: Report) -> Iterator[tuple[str, bytes]]:
    requires = required_rules(entry)
    for layer in (layout.RULES, layout.CONTRACTS):
        lines = linker.lines(entry.skill, rule.body, layout.rule_page(layer, rule.id))
        pages, lost = remembered((rule, layer, lines), _rule_page, rule, layer, lines, requires)
        report.extend(lost)
        yield from pages


def _rule_page(
    rule: Rule, layer: str, lines: Sequence[str], requires: str
) -> tuple[list[tuple[str, bytes]], tuple[Diagnostic, ...]]:
    path, is_full, report = layout.rule_page(layer, rule.id), layer == layout.RULES, Report()
    body = whole(lines) if is_full else bodies.contract(rule, lines)
    page = rule_page(rule.title, requires, body)
    kept = (
        block for block, role in zip(rule.body.blocks, rule.roles, strict=True) if is_full or role not in _REMOVABLE
    )
    check_page(rule.body, kept, page, path, report)
    return [
        (name, text.encode()) for name, text in ([(path, page)] if is_full else in_parts(path, page))
    ], report.diagnostics


def _copied_pages(skill: Skill) -> Iterator[tuple[str, str | bytes]]:
    """A skill without rules. Only frontmatter that agents would reject is rewritten."""
    for path, data in skill.files.items():
        if path.lower() != layout.ROUTER.lower():
            yield path, canonical(data)
        elif skill.has_valid_header:
            yield layout.ROUTER, canonical(data)
        else:
            yield layout.ROUTER, f"{_header(skill)}\n\n{whole(skill.guide.lines if skill.guide else [])}\n"


def _carried_page(skill: Skill, source: str, path: str, linker: Linker) -> str | bytes:
    data = canonical(skill.files[source])
    if not is_markdown(source) or (text := as_text(data)) is None:
        return data
    document = parse_document(text, source, Position(f"{skill.location}/{source}"))
    return "\n".join(linker.lines(skill.name, document, path))


def _header(skill: Skill) -> str:
    values = {"description": skill.description, **skill.header}
    name = dump_fields({"name": skill.name}).strip()
    return "\n".join(["---", name, *(f"{key}: {_quoted(text)}" for key, text in values.items()), "---"])


def _quoted(text: str) -> str:
    return _UNSAFE_IN_HEADER.sub(lambda char: f"\\u{ord(char[0]):04x}", json.dumps(text, ensure_ascii=False))
