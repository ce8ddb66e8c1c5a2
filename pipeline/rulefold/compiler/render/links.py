"""Links that work in every layer, and the files that they bring along."""

import posixpath
import re
import unicodedata
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import unquote

from rulefold.base.diagnostics import Report
from rulefold.base.text import encode_link, is_external, slug
from rulefold.files.sources import HANDBOOK_NAMES, RULE_FOLDERS, is_markdown
from rulefold.model import layout
from rulefold.model.document import Document, Link
from rulefold.model.layout import rule_id_of
from rulefold.model.skill import Skill

_CARRIED = "files"
# An agent would load a carried file of one of these names unasked, or take it for another skill.
_LOADED_BY_NAME = ("skill.md", "agents.md", "claude.md", "gemini.md")


class LinkTarget(NamedTuple):
    skill: str
    rule_id: str = ""
    file: str = ""
    fragment: str = ""


class Linker:
    def __init__(self, skills: Mapping[str, Skill], handbook_name: str, report: Report) -> None:
        self.skills = skills
        self.handbook_name = handbook_name
        self.report = report
        self.carried: dict[tuple[str, str], str] = {}
        """The output path of each (skill, source path) that a link has asked for."""
        self._ids = {name: {rule.id.casefold(): rule.id for rule in skill.rules} for name, skill in skills.items()}
        self._by_path = {(name, rule.body.path): rule.id for name, skill in skills.items() for rule in skill.rules}

    def lines(self, skill: str, document: Document, page: str) -> tuple[str, ...]:
        """The document's lines, with its links leading where they should from `page`."""
        if not document.links:
            return document.lines
        lines = list(document.lines)
        for link in reversed(document.links):
            if target := self._resolve(skill, document, link):
                address = self._address(target, skill, page)
                text = f"[{link.destination.rpartition('|')[2]}]({address})" if link.wiki else address
                lines[link.line] = lines[link.line][: link.start] + text + lines[link.line][link.end :]
        return tuple(lines)

    def _address(self, target: LinkTarget, skill: str, page: str) -> str:
        file, fragment = target.file, target.fragment
        if target.rule_id and page == self.handbook_name:
            file, fragment = page, target.rule_id
        elif target.rule_id:
            layer = layout.CONTRACTS if page.startswith(f"{layout.CONTRACTS}/") and not fragment else layout.RULES
            file = layout.rule_page(layer, target.rule_id)
        if (target.skill, file) == (skill, page) and fragment:
            return f"#{encode_link(fragment)}"
        path = posixpath.relpath(f"/{target.skill}/{file}", posixpath.dirname(f"/{skill}/{page}"))
        return encode_link(path) + (f"#{encode_link(fragment)}" if fragment else "")

    def _resolve(self, skill: str, document: Document, link: Link) -> LinkTarget | None:
        path, _, fragment = link.destination.partition("|" if link.wiki else "#")
        if link.wiki:
            owner, _, name = path.strip().removesuffix(".md").rpartition("/")
            rule_id = self._ids.get(owner or skill, {}).get(name.casefold())
            return LinkTarget(owner or skill, rule_id) if rule_id else None
        if not path or is_external(path):
            return None

        path, fragment = unicodedata.normalize("NFC", unquote(path.partition("?")[0])), unquote(fragment)
        within = posixpath.normpath(posixpath.join(skill, posixpath.dirname(document.path), path))
        # Authors also write paths from the skill's folder.
        for candidate in (within, posixpath.normpath(f"{skill}/{path}")):
            owner, file = _split(candidate)
            if owner in self.skills and (target := self._file(owner, file, fragment)):
                return target
        owner, _ = _split(within)
        if is_markdown(path) and (rule_id := self._ids.get(owner, {}).get(rule_id_of(path).casefold())):
            return LinkTarget(owner, rule_id, fragment=fragment)  # the rule moved, or got an order number

        problem = "leads to no file of the skill" if owner in self.skills else "leads outside the sources"
        self.report.warning("broken-link", document.position(link.line), f"`{link.destination}` {problem}")
        return None

    def _file(self, owner: str, file: str, fragment: str) -> LinkTarget | None:
        skill = self.skills[owner]
        if rule_id := self._by_path.get((owner, file)):
            return LinkTarget(owner, rule_id, fragment=fragment)
        if not skill.rules:
            return LinkTarget(owner, file=file, fragment=fragment) if file in skill.files else None
        if file.lower() in (*HANDBOOK_NAMES, self.handbook_name.lower()):
            rule_id = self._ids[owner].get(fragment.casefold(), "")
            return (
                LinkTarget(owner, rule_id) if rule_id else LinkTarget(owner, file=self.handbook_name, fragment=fragment)
            )
        if fragment and skill.guide and file == skill.guide.path:
            return LinkTarget(owner, file=layout.GUIDE, fragment=fragment)
        if file in (layout.ROUTER, layout.INDEX, "") or file in RULE_FOLDERS:
            return LinkTarget(owner, file=layout.RULES if file in RULE_FOLDERS else file or layout.ROUTER)
        if file in skill.files:
            return LinkTarget(
                owner, file=self.carried.setdefault((owner, file), _carried_path(file)), fragment=fragment
            )
        return None


def _split(path: str) -> tuple[str, str]:
    """The skill, by the name that it is built under, and the path within it."""
    folder, _, file = path.partition("/")
    return slug(folder, len(folder) + 1), file


def _carried_path(file: str) -> str:
    """Its own path, so that prose which names it stays true, unless it could pass for generated."""
    if posixpath.basename(file).lower() in _LOADED_BY_NAME:
        return f"{_CARRIED}/{file.removesuffix('.md')}.linked.md"
    in_a_layer = re.match(rf"(?i)(?:{layout.RULES}|{layout.CONTRACTS}|index)/|[^/]*$", file)
    return f"{_CARRIED}/{file}" if in_a_layer and (is_markdown(file) or file == layout.ROUTING) else file
