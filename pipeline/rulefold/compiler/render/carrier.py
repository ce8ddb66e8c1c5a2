"""Put a rulebook's carried files into the build. Only a file that a page leads to can make the build fail."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from rulefold.base.diagnostics import Position, Report, RulefoldError
from rulefold.base.text import as_text, canonical
from rulefold.compiler.render.carried import CarriedFile, carried_path, is_material
from rulefold.compiler.render.links import Linker
from rulefold.compiler.render.outputs import LayerFiles
from rulefold.files.sources import is_markdown
from rulefold.markdown.blocks import parse_page
from rulefold.model.closure import closure
from rulefold.model.document import Document
from rulefold.model.skill import Skill


@dataclass
class Carrier:
    """Carries files, and with each page the files that it links to in turn."""

    files: LayerFiles
    linker: Linker
    carried: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """For each skill, the sources that are in the build by now."""

    def add_linked_files(self) -> None:
        closure(self.linker.take_carried_files(), self._add_linked)

    def add_other_files(self, files: Iterable[CarriedFile]) -> None:
        self.linker.report = Report()  # nobody is led to these files, so their dead links are not worth a warning
        closure(files, self._add_unlinked)

    def _add_linked(self, file: CarriedFile) -> list[CarriedFile]:
        skill = self.linker.skills[file.skill]
        path = carried_path(skill, file.source, self.linker.handbook_name)
        stays_as_it_is = skill.has_own_page and is_material(file.source)
        return self._add(skill, file.source, path, None if stays_as_it_is else _page(skill, file.source))

    def _add_unlinked(self, file: CarriedFile) -> list[CarriedFile]:
        skill, source = self.linker.skills[file.skill], file.source
        if source in self.carried[skill.name]:
            return []
        path = source if is_material(source) else carried_path(skill, source, self.linker.handbook_name)
        if clash := self.files.clash_at(skill, path):
            at = Position(f"{skill.location}/{source}")
            self.files.report.warning("output-clash", at, f"left out, since {clash.problem}")
            return []
        try:
            page = None if is_material(source) else _page(skill, source)
        except RulefoldError:
            page = None  # past a limit of the parser, which is no reason not to copy it
        return self._add(skill, source, path, page)

    def _add(self, skill: Skill, source: str, path: str, page: Document | None) -> list[CarriedFile]:
        """Add a page with its links rewritten, or else the file as it is. Returns the files that it links to."""
        self.carried[skill.name].add(source)
        self.files.add_source(skill, source)
        if page:
            self.files.add_output(skill, path, "\n".join(self.linker.lines(skill.name, page, path)), source)
        else:
            self.files.add_copy(skill, source, path)
        return self.linker.take_carried_files()


def _page(skill: Skill, source: str) -> Document | None:
    """None for a file that is no Markdown text."""
    text = as_text(canonical(skill.files[source])) if is_markdown(source) else None
    return None if text is None else parse_page(text, source, Position(f"{skill.location}/{source}"))
