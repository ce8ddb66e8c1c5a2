"""Where a link in an author's text leads on the site. Only the files of the build, in memory, can be reached."""

import posixpath
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import quote, unquote

from rulefold.base.text import is_external
from rulefold.files.sources import may_hold_secrets
from rulefold.model import layout
from rulefold.model.build import Build
from rulefold.reports.site import addresses
from rulefold.reports.site.images import is_image

_SAFE_SCHEMES = ("http:", "https:", "mailto:")


@dataclass
class SiteMap:
    """Knows the page for each file of a build, and notes the files that need one only because a link leads to them."""

    build: Build
    attachments: list[str] = field(default_factory=list)
    """The files and folders that links have led to since `take_attachments`."""

    def page_of(self, path: str) -> str | None:
        """The address, from the site's folder, of the page for a file or folder. None when the build lacks it."""
        if path in self._standing_pages:
            return self._standing_pages[path]
        if path not in self._shown_files and path not in self.folders:
            return None
        self.attachments.append(path)
        return quote(addresses.attachment(path))

    def image_of(self, path: str) -> str | None:
        """The address of the site's copy of an image. None for any other path."""
        if path not in self._shown_files or not is_image(path):
            return None
        self.attachments.append(path)
        return quote(image_path(path))

    def take_attachments(self) -> list[str]:
        taken, self.attachments = self.attachments, []
        return taken

    @cached_property
    def folders(self) -> dict[str, set[str]]:
        """The paths that each folder of the build holds."""
        held: dict[str, set[str]] = {}
        for path in self._shown_files:
            while folder := posixpath.dirname(path):
                held.setdefault(folder, set()).add(path)
                path = folder
        return held

    @cached_property
    def _shown_files(self) -> set[str]:
        in_skills = (path for path in self.build.files if path != layout.MANIFEST)
        return {path for path in in_skills if not any(map(may_hold_secrets, path.split("/")))}

    @cached_property
    def _standing_pages(self) -> dict[str, str]:
        """The layers of a rule are all on the rule's page, and those of a skill on the skill's."""
        pages = {}
        for skill in self.build.skills:
            address = quote(addresses.skill_page(skill.name))
            pages[skill.name] = pages[layout.in_skill(skill.name, layout.ROUTER)] = address
            if routing := self.build.catalog.skills.get(skill.name):
                for name in (layout.INDEX, layout.NOTES, layout.RULES, routing.handbook):
                    pages[layout.in_skill(skill.name, name)] = address
                pages[layout.in_skill(skill.name, layout.DISABLED)] = f"{address}#withdrawn"
        for entry in self.build.catalog:
            address = quote(addresses.rule_page(entry.ref))
            pages[entry.page(layout.RULES)] = pages[entry.page(layout.CONTRACTS)] = address
        return pages


def image_path(path_in_build: str) -> str:
    return addresses.attachment(path_in_build, extension=posixpath.splitext(path_in_build)[1].lower())


@dataclass(frozen=True)
class PageLinks:
    """Turns the links of one page of the build into addresses for one page of the site."""

    site_map: SiteMap
    page_in_build: str
    root: str
    """The way from the site's page to the site's folder."""

    def address(self, destination: str) -> str | None:
        """None when the link leads nowhere, or to something that a page must not open, such as a script."""
        if is_external(destination):
            return destination if destination.lower().startswith(_SAFE_SCHEMES) else None
        file, _, fragment = destination.partition("#")
        anchor = f"#{quote(addresses.authors_anchor(unquote(fragment)))}" if fragment else ""
        if not file:
            return anchor or "#"
        page = self.site_map.page_of(self._path_in_build(file))
        return f"{self.root}{page}{anchor}" if page else None

    def image(self, source: str) -> str | None:
        """None unless the image is a file of the build, since the site asks the network for nothing."""
        copy = None if is_external(source) else self.site_map.image_of(self._path_in_build(source.partition("#")[0]))
        return f"{self.root}{copy}" if copy else None

    def _path_in_build(self, relative: str) -> str:
        path = unicodedata.normalize("NFC", unquote(relative.partition("?")[0]))
        return posixpath.normpath(posixpath.join(posixpath.dirname(self.page_in_build), path))
