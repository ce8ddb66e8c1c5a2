"""A skill that is no rulebook is copied byte for byte. Its links into other skills must still lead somewhere."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from msgspec import Struct

from rulefold.base.diagnostics import Position, Report, RulefoldError
from rulefold.base.text import as_text, canonical, is_external
from rulefold.compiler.parse.own_page import header_flaw
from rulefold.compiler.render.links import Linker, LinkTarget
from rulefold.compiler.render.router import with_valid_header
from rulefold.files.sources import is_page
from rulefold.markdown.blocks import parse_document
from rulefold.model import layout
from rulefold.model.document import Document, Link
from rulefold.model.skill import Skill


class AwaitedFile(NamedTuple):
    """A source file of a rulebook, which a copied page expects at its old path."""

    skill: str
    source: str
    target: LinkTarget
    """What it became."""


class CopiedFile(NamedTuple):
    source: str
    path: str
    changed: str | None
    """Its new text, in the rare case that it cannot stay as it is."""


class Copier(Struct):
    """Copies skills, and notes which files of rulebooks they link to."""

    linker: Linker
    report: Report
    awaited: set[AwaitedFile]

    def files_of(self, skill: Skill) -> Iterator[CopiedFile]:
        for source, data in skill.files.items():
            is_own_page = source.lower() == layout.ROUTER.lower()
            mended = _mended(skill, data) if is_own_page and skill.needs_mending else None
            relinked = self._relinked(skill, source, mended.encode() if mended else data)
            yield CopiedFile(source, layout.ROUTER if is_own_page else source, relinked or mended)

    def _relinked(self, skill: Skill, source: str, data: bytes) -> str | None:
        """A page's text with new addresses. None when all its links work as they are."""
        text = as_text(canonical(data)) if is_page(source) and b"../" in data else None
        if text is None:
            return None
        try:
            page = parse_document(text, source, Position(f"{skill.location}/{source}"))
        except RulefoldError:
            return None  # past a limit of the parser, which is no reason not to copy it
        lines = page.relinked(lambda link: self._new_address(skill, page, link))
        return None if lines == page.lines else "\n".join(lines)

    def _new_address(self, skill: Skill, page: Document, link: Link) -> str | None:
        address, _, fragment = link.destination.partition("#")
        path = unquote(address)
        as_built = posixpath.normpath(posixpath.join(skill.name, posixpath.dirname(page.path), path))
        if link.wiki or is_external(address) or ".." not in path:
            return None
        owner, file = self.linker.source_at(skill.name, page.path, path)
        if owner == skill.name and f"{as_built}/".startswith(f"{owner}/"):
            return None

        at = page.position(link.line)
        target = self.linker.source_target(owner, file, unquote(fragment))
        if not target:
            is_installed = owner in self.linker.skills
            problem = f"leads to no file of `{owner}`" if is_installed else "leads outside the installed skills"
            hint = "If that is another skill of its source, add it too." if skill.upstream and not is_installed else ""
            self.report.warning("broken-link", at, f"`{link.destination}` {problem}", hint)
            return None
        if as_built != posixpath.normpath(f"{owner}/{file}"):
            self.report.note("moved-link", at, f"this link gets a new address, since `{owner}` is installed elsewhere")
            return self.linker.address(target, skill.name, page.path)
        if file in self.linker.skills[owner].files:
            self.awaited.add(AwaitedFile(owner, file, target))
        return None


def _mended(skill: Skill, own_page: bytes) -> str:
    text = canonical(own_page).decode()
    if not header_flaw(text, skill.name) and not skill.metadata.overridden:
        return text  # a BOM was all that was wrong
    return with_valid_header(skill)
