"""The pure core: sources in, files and diagnostics out. `build` writes them; `check-generated` compares."""

from collections.abc import Sequence
from dataclasses import dataclass

from rulefold import layout
from rulefold.catalog import Catalog
from rulefold.diagnostics import Diagnostic, Report
from rulefold.formats import dump_json
from rulefold.manifest import Manifest, pin
from rulefold.model import Skill
from rulefold.settings import Settings
from rulefold.sources import SkillFolder


@dataclass(frozen=True)
class Build:
    skills: tuple[Skill, ...]
    catalog: Catalog
    manifest: Manifest
    files: dict[str, bytes]
    """Every output by path, the manifest last."""
    diagnostics: tuple[Diagnostic, ...]
    """Warnings and notes. Errors are raised."""


def compile_skills(folders: Sequence[SkillFolder], settings: Settings) -> Build:
    # A command that finds its build in the cache never loads the stages.
    from rulefold.check.delivery import check_delivery
    from rulefold.check.edges import check_edges
    from rulefold.parse.skill import parse_skills
    from rulefold.render.layers import render_layers
    from rulefold.render.nesting import with_nested_indexes
    from rulefold.routing import route

    report = Report()
    skills = parse_skills(folders, settings.examples, report)
    check_edges(skills, report)
    check_delivery(skills, settings, report)
    report.raise_errors()

    catalog = with_nested_indexes(skills, route(skills, settings), settings)
    files, sources = render_layers(skills, catalog, settings, report)
    report.raise_errors()

    manifest = pin(files, sources, catalog, settings)
    return Build(skills, catalog, manifest, files | {layout.MANIFEST: dump_json(manifest)}, report.diagnostics)
