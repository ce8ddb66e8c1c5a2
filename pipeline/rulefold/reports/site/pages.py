"""Every file of the site, told in order."""

from collections import defaultdict
from collections.abc import Sequence

from rulefold.base.diagnostics import Report
from rulefold.base.impact import LEVELS
from rulefold.base.progress import counted
from rulefold.base.settings import Settings
from rulefold.compiler.render.links import Linker
from rulefold.model.build import Build
from rulefold.reports.diagrams import Diagram, DiagramMaker, Edge
from rulefold.reports.measure.figures import TokenReport
from rulefold.reports.measure.report import reading_model
from rulefold.reports.site import addresses
from rulefold.reports.site.assets import asset_files, data_script
from rulefold.reports.site.attachments import attachment_files
from rulefold.reports.site.contents import table_of_contents
from rulefold.reports.site.drawing.picture import connected_groups
from rulefold.reports.site.links import SiteMap
from rulefold.reports.site.overview import headline_bars, task_rows
from rulefold.reports.site.picker import picker_data
from rulefold.reports.site.rule_pages import RulePages
from rulefold.reports.site.search import search_index
from rulefold.reports.site.skill_pages import page_of_skill
from rulefold.reports.site.templating import Templates

_PAGES_WORTH_A_PROGRESS_LINE = 200


def site_files(build: Build, settings: Settings, figures: TokenReport) -> dict[str, bytes]:
    """The site's files, by their paths in it."""
    reader = reading_model(build, settings)
    templates = Templates(build.catalog)
    groups = connected_groups(DiagramMaker(reader.graph).whole())

    files = asset_files()
    files["contents.js"] = data_script("CONTENTS", table_of_contents(build))
    files["data.js"] = data_script("DATA", picker_data(reader))
    files["search.js"] = data_script("SEARCH", search_index(build))

    files |= templates.page(
        "overview.html",
        addresses.FRONT_PAGE,
        skills=sorted(build.skills, key=lambda skill: skill.name),
        report=figures,
        audit_skill=reader.audit_skill,
        bars=headline_bars(figures, reader),
        tasks=task_rows(figures, reader, settings),
        groups=groups,
    )
    files |= templates.page("finder.html", addresses.FINDER_PAGE, levels=LEVELS)
    files |= templates.page("graph.html", addresses.GRAPH_PAGE, groups=groups)

    site_map = SiteMap(build)
    already_reported = Report()  # the build has warned of any broken links
    linker = Linker({skill.name: skill for skill in build.skills}, settings.handbook_name, already_reported)
    for skill in build.skills:
        files |= page_of_skill(skill, templates, site_map, linker)
    rule_pages = RulePages(reader, templates, site_map, linker, settings.examples, _edges_by_rule(groups))
    for entry in counted(build.catalog.rules.values(), "pages", at_least=_PAGES_WORTH_A_PROGRESS_LINE):
        files |= rule_pages.page(entry)
    return files | attachment_files(site_map, templates)


def _edges_by_rule(groups: Sequence[Diagram]) -> dict[str, list[Edge]]:
    edges: defaultdict[str, list[Edge]] = defaultdict(list)
    for group in groups:
        for edge in group.edges:
            edges[edge.source].append(edge)
            edges[edge.target].append(edge)
    return dict(edges)
