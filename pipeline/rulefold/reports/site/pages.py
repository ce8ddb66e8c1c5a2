"""Every file of the site."""

import json
from importlib.resources import files
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from rulefold.base.diagnostics import Report
from rulefold.base.impact import LEVELS
from rulefold.base.progress import counted
from rulefold.compiler.render import bodies
from rulefold.compiler.render.links import Linker
from rulefold.model import layout
from rulefold.model.build import Build
from rulefold.model.catalog import Entry
from rulefold.model.graph import RuleGraph
from rulefold.reports.diagrams import Diagram
from rulefold.reports.measure.reads import ReadingModel, tokens_of
from rulefold.reports.measure.report import TokenReport
from rulefold.reports.site import picture
from rulefold.reports.site.prose import as_html

_DRAWN_EDGES = 600  # past this, one picture shows nothing; each rule's page still has its own


def site_files(build: Build, report: TokenReport) -> dict[str, bytes]:
    templates = Environment(
        loader=PackageLoader("rulefold.reports.site"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["n"] = lambda number: f"{number:,.0f}"
    templates.globals |= {"address": lambda entry: quote(_page(entry)), "box": picture, "catalog": build.catalog}
    reader = ReadingModel(build.catalog, None, build.manifest.files)
    everything = Diagram.of(reader.graph)
    overview = templates.get_template("index.html").render(
        root="",
        report=report,
        levels=LEVELS,
        tokens={entry.ref: tokens_of(reader.pages([entry.ref]), build.manifest) for entry in build.catalog},
        picture=picture.draw(everything) if len(everything.edges) <= _DRAWN_EDGES else None,
    )
    made = {"index.html": overview.encode(), "data.js": f"const DATA = {json.dumps(_data(build, reader))};\n".encode()}
    made |= {file.name: file.read_bytes() for file in files("rulefold.reports.site").joinpath("static").iterdir()}
    return made | _rule_pages(build, reader.graph, templates)


def _page(entry: Entry) -> str:
    return entry.page(layout.RULES).removesuffix(".md") + ".html"


def _rule_pages(build: Build, graph: RuleGraph, templates: Environment) -> dict[str, bytes]:
    linker = Linker({skill.name: skill for skill in build.skills}, "HANDBOOK.md", Report())
    pages = {}
    rules = [(skill, rule) for skill in build.skills for rule in skill.rules]
    for skill, rule in counted(rules, "pages", at_least=500):
        entry = build.catalog.rules[rule.ref]
        lines = linker.lines(skill.name, rule.body, layout.rule_page(layout.RULES, rule.id))
        blocks = (block for block, role in zip(rule.body.blocks, rule.roles, strict=True) if not role.in_contract)
        page = templates.get_template("rule.html").render(
            root="../../",
            entry=entry,
            contract=as_html(bodies.contract(rule, lines)),
            full=as_html("\n".join(lines), {line for block in blocks for line in range(block.start, block.end)}),
            tokens=[build.manifest.files[entry.page(layer)].tokens for layer in (layout.CONTRACTS, layout.RULES)],
            picture=picture.draw(Diagram.of(graph, entry.ref)),
        )
        pages[_page(entry)] = page.encode()
    return pages


def _data(build: Build, reader: ReadingModel) -> dict[str, object]:
    """For search and the picker. `brings` holds the graph's automatic edges, so the page only has to walk them."""
    rules = {rule.ref: rule for skill in build.skills for rule in skill.rules}
    reads = {name: [f"{name}/{layout.INDEX}"] for name in build.catalog.skills} | {
        entry.ref: [
            *(f"{entry.skill}/{part.file}" for part in build.catalog.skills[entry.skill].parts_leading_to([entry])),
            *reader.pages([entry.ref]),
        ]
        for entry in build.catalog
    }
    paths = [
        *(f"{name}/{layout.ROUTER}" for name in build.catalog.skills),
        *(path for held in reads.values() for path in held),
    ]
    return {
        "brings": [[node, reader.graph.brought_by(node)] for node in reads],
        "reads": list(reads.items()),
        "review": [[entry.ref, entry.review_with] for entry in build.catalog],
        "text": [[ref, " ".join(rule.body.lines).lower()] for ref, rule in rules.items()],
        "tokens": [[path, build.manifest.files[path].tokens] for path in dict.fromkeys(paths)],
        "handbooks": tokens_of(reader.all_handbooks(), build.manifest),
    }
