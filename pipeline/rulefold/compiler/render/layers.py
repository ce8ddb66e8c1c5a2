"""Every output file of every skill, in the order in which they claim their paths."""

from collections.abc import Sequence
from typing import NamedTuple

from rulefold.base.diagnostics import Report
from rulefold.base.settings import Settings
from rulefold.compiler.render.carried import CarriedFile, files_to_keep, without_secrets
from rulefold.compiler.render.carrier import Carrier
from rulefold.compiler.render.copies import AwaitedFile, Copier
from rulefold.compiler.render.leftovers import report_leftovers
from rulefold.compiler.render.links import Linker
from rulefold.compiler.render.nesting import with_nested_indexes
from rulefold.compiler.render.outputs import LayerFiles
from rulefold.compiler.render.rule_page import rule_page
from rulefold.compiler.render.rulebook import compiled_pages, index_files
from rulefold.markdown.embedding import whole
from rulefold.markdown.templates import render
from rulefold.model import layout
from rulefold.model.catalog import Catalog
from rulefold.model.skill import Skill


class Layers(NamedTuple):
    files: LayerFiles
    catalog: Catalog
    """With the parts of the indexes that had to be nested."""


def render_layers(skills: Sequence[Skill], catalog: Catalog, settings: Settings, report: Report) -> Layers:
    """Compile the rulebooks, copy the other skills, add the files that their pages lead to, and then the rest."""
    skills = [without_secrets(skill, report) for skill in skills]
    rulebooks = [skill for skill in skills if skill.rules]
    linker = Linker({skill.name: skill for skill in skills}, settings.handbook_name, report)
    files = LayerFiles(report)
    copier = Copier(linker, report, awaited=set())
    for skill in skills:
        if skill.rules:
            _add_rulebook(files, skill, catalog, linker)
        else:
            _add_copied_skill(files, skill, copier)

    # Only this step needs the tokenizer, which has had time to load by now.
    catalog = with_nested_indexes(skills, catalog, settings)
    for skill in rulebooks:
        for path, content in index_files(skill, catalog, linker).items():
            files.add_output(skill, path, content)

    carrier = Carrier(files, linker)
    carrier.add_linked_files()
    kept = dict.fromkeys(file for skill in rulebooks for file in files_to_keep(skill, linker.handbook_name, report))
    for awaited in sorted(copier.awaited):
        if layout.in_skill(awaited.skill, awaited.source) not in files.outputs:
            files.add_output(linker.skills[awaited.skill], awaited.source, _stand_in(awaited, linker))
            if awaited.source in linker.skills[awaited.skill].inputs:
                kept.pop(CarriedFile(awaited.skill, awaited.source), None)  # the stand-in has its path
    carrier.add_other_files(kept)
    for name in sorted(linker.with_disabled_page):
        files.add_output(linker.skills[name], layout.DISABLED, render(__package__, "disabled"))

    for skill in rulebooks:
        report_leftovers(skill, carrier.carried[skill.name], report)
    return Layers(files, catalog)


def _add_rulebook(files: LayerFiles, skill: Skill, catalog: Catalog, linker: Linker) -> None:
    for path, content in compiled_pages(skill, catalog, linker, files.report):
        files.add_output(skill, path, content)
    for path in skill.inputs:
        files.add_source(skill, path)


def _add_copied_skill(files: LayerFiles, skill: Skill, copier: Copier) -> None:
    for file in copier.files_of(skill):
        files.add_source(skill, file.source)
        if file.changed is None:
            files.add_copy(skill, file.source, file.path)
        else:
            files.add_output(skill, file.path, file.changed)


def _stand_in(awaited: AwaitedFile, linker: Linker) -> str:
    """The page at a source's old path: the rule itself, or else the way to what the file became."""
    for rule in linker.skills[awaited.skill].rules:
        if rule.body.path == awaited.source:
            return rule_page(rule.title, "", whole(linker.lines(awaited.skill, rule.body, awaited.source)))
    return f"Read [this page]({linker.address(awaited.target, awaited.skill, awaited.source)}) instead.\n"
