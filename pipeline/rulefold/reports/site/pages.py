"""Every file of the site: the front page with its script and data, and a page for each rule."""

from importlib import resources
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from rulefold.base.diagnostics import Report
from rulefold.base.impact import LEVELS
from rulefold.base.progress import counted
from rulefold.compiler.render import bodies
from rulefold.compiler.render.links import Linker
from rulefold.model import layout
from rulefold.model.build import Build
from rulefold.model.catalog import Catalog, Entry
from rulefold.model.rule import Rule
from rulefold.reports.diagrams import DiagramMaker
from rulefold.reports.measure.figures import TokenReport
from rulefold.reports.measure.reads import ReadingModel
from rulefold.reports.site.picker import data_script
from rulefold.reports.site.picture import BOX_HEIGHT, BOX_WIDTH, draw
from rulefold.reports.site.prose import as_html

FRONT_PAGE = "index.html"
_MOST_EDGES_DRAWN = 600  # past this, one picture shows nothing; each rule's page still has its own
_PAGES_WORTH_A_PROGRESS_LINE = 500


def site_files(build: Build, figures: TokenReport) -> dict[str, bytes]:
    """The site's files, by their paths in it."""
    templates = _templates(build.catalog)
    reader = ReadingModel(build)
    diagrams = DiagramMaker(reader.graph)

    files = {FRONT_PAGE: _front_page(templates, reader, diagrams, figures), "data.js": data_script(reader)}
    for static in resources.files(__package__).joinpath("static").iterdir():
        files[static.name] = static.read_bytes()
    return files | _rule_pages(templates, build, diagrams)


def _templates(catalog: Catalog) -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["number"] = lambda value: f"{value:,.0f}"
    templates.globals.update(
        catalog=catalog,
        address=lambda entry: quote(_page_path(entry)),
        box_width=BOX_WIDTH,
        box_height=BOX_HEIGHT,
    )
    return templates


def _front_page(templates: Environment, reader: ReadingModel, diagrams: DiagramMaker, figures: TokenReport) -> bytes:
    whole_graph = diagrams.whole()
    page = templates.get_template("index.html").render(
        root="",
        report=figures,
        levels=LEVELS,
        tokens={ref: reader.tokens(reader.pages([ref])) for ref in reader.catalog.rules},
        picture=draw(whole_graph) if len(whole_graph.edges) <= _MOST_EDGES_DRAWN else None,
    )
    return page.encode()


def _rule_pages(templates: Environment, build: Build, diagrams: DiagramMaker) -> dict[str, bytes]:
    # The build has reported any broken links, and the site has no handbook for a link to lead to.
    linker = Linker({skill.name: skill for skill in build.skills}, "HANDBOOK.md", Report())
    pages = {}
    for rule in counted(list(build.rules.values()), "pages", at_least=_PAGES_WORTH_A_PROGRESS_LINE):
        entry = build.catalog.rules[rule.ref]
        lines = linker.lines(entry.skill, rule.body, layout.rule_page(layout.RULES, rule.id))
        page = templates.get_template("rule.html").render(
            root="../../",
            entry=entry,
            contract=as_html(bodies.contract(rule, lines)),
            contract_tokens=build.tokens(entry.page(layout.CONTRACTS)),
            full=as_html("\n".join(lines), removed_lines=_lines_not_in_contract(rule)),
            full_tokens=build.tokens(entry.page(layout.RULES)),
            picture=draw(diagrams.around(entry.ref)),
        )
        pages[_page_path(entry)] = page.encode()
    return pages


def _page_path(entry: Entry) -> str:
    """A rule's page lies where the build has its full text, so that links between rules keep their way."""
    return entry.page(layout.RULES).removesuffix(".md") + ".html"


def _lines_not_in_contract(rule: Rule) -> set[int]:
    lines: set[int] = set()
    for block, role in zip(rule.body.blocks, rule.roles, strict=True):
        if not role.in_contract:
            lines.update(range(block.start, block.end))
    return lines
