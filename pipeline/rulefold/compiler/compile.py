"""The build, told in order. Sources go in, and files and diagnostics come out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from rulefold.base.diagnostics import Diagnostic, Report, RulefoldError
from rulefold.base.formats import dump_json
from rulefold.base.settings import FILE_NAME, Settings
from rulefold.compiler.check.code_patterns import check_code_patterns
from rulefold.compiler.check.delivery import check_delivery
from rulefold.compiler.check.edges import check_edges
from rulefold.compiler.check.overrides import check_overrides
from rulefold.compiler.faults import set_aside_faulty
from rulefold.compiler.packages.confining import confine
from rulefold.compiler.packages.overriding import PackageOverrides, exemptions, read_package_overrides
from rulefold.compiler.parse.overrides import SkillOverrides, read_overrides
from rulefold.compiler.parse.skill import parse_skills
from rulefold.compiler.pins import pin
from rulefold.compiler.render.layers import render_layers
from rulefold.compiler.routing import route
from rulefold.compiler.withdrawing import withdraw
from rulefold.files.sources import SkillFolder
from rulefold.model import layout
from rulefold.model.build import Build
from rulefold.model.delivery import Delivery
from rulefold.model.rosters import roster_of


def compile_skills(folders: Sequence[SkillFolder], settings: Settings) -> Build:
    """Compile skills in memory. Raises RulefoldError with every error that the failing stage found."""
    report = Report()
    of_packages = read_package_overrides(folders, settings, report)
    overrides = read_overrides(settings, report) | of_packages.own
    report.raise_errors()
    while True:
        try:
            return _compile(folders, overrides, of_packages, settings, report.diagnostics)
        except RulefoldError as error:
            marked = set_aside_faulty(folders, error.diagnostics, overrides)
            if marked is None:
                raise
            folders = marked


def _compile(
    folders: Sequence[SkillFolder],
    overrides: Mapping[str, SkillOverrides],
    of_packages: PackageOverrides,
    settings: Settings,
    warnings: Sequence[Diagnostic],
) -> Build:
    report = Report()
    report.extend(warnings)

    usual = Delivery(dict.fromkeys(roster_of(settings), "skill"))
    skills = parse_skills(folders, settings.examples, report, overrides, usual)
    if any(found.file.endswith(FILE_NAME) and found.severity == "error" for found in report.diagnostics):
        report.raise_errors()  # its rule was not parsed, and would seem to be missing
    check_overrides(skills, overrides, report)
    skills = confine(skills, exemptions(skills, of_packages.inherited, report))
    skills = withdraw(skills, overrides, report)
    if not settings.is_for_a_project():
        skills = tuple(replace(skill, is_personal=True) for skill in skills)
    check_edges(skills, report)
    check_delivery(skills, settings, report)
    check_code_patterns(skills, report)
    report.raise_errors()

    layers, catalog = render_layers(skills, route(skills, settings), settings, report)
    report.raise_errors()

    files = dict(sorted(layers.outputs.items()))
    manifest = pin(files, layers.sources, catalog, settings)
    files[layout.MANIFEST] = dump_json(manifest)
    return Build(skills, tuple(catalog.skills.values()), manifest, files, report.diagnostics, layers.copied)
