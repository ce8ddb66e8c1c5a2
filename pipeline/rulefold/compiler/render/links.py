"""Links that work in every layer: an author links between source files, and each page needs its own addresses."""

import posixpath
import unicodedata
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from rulefold.base.diagnostics import Report
from rulefold.base.text import encode_link, is_external, slug
from rulefold.compiler.render.carried import CarriedFile
from rulefold.files.sources import HANDBOOK_NAMES, RULE_FOLDERS, is_markdown
from rulefold.model import layout
from rulefold.model.document import Document, Link
from rulefold.model.ref import RuleRef
from rulefold.model.skill import Skill


class LinkTarget(NamedTuple):
    """What a link means: a rule, which has a page in several layers, or one file of a built skill."""

    skill: str
    rule_id: str = ""
    file: str = ""
    fragment: str = ""


class Linker:
    """Rewrites the links in source documents for the pages of a build, and reports those that lead nowhere."""

    def __init__(self, skills: Mapping[str, Skill], handbook_name: str, report: Report) -> None:
        self.skills = skills
        self.handbook_name = handbook_name
        self.report = report
        self._carried: set[CarriedFile] = set()

    def lines(self, skill: str, document: Document, page: str) -> tuple[str, ...]:
        """The lines of a skill's document, with its links leading where they should from `page`."""
        return document.relinked(lambda link: self._rewritten(link, skill, document, page))

    def take_carried_files(self) -> list[CarriedFile]:
        """The files that rewritten links have led to since the last call. The build must hold them."""
        files = sorted(self._carried)
        self._carried.clear()
        return files

    def _rewritten(self, link: Link, skill: str, document: Document, page: str) -> str | None:
        if link.wiki:
            target = self._wiki_target(link, skill)
            text = link.destination.rpartition("|")[2]
            return f"[{text}]({self._address(target, skill, page)})" if target else None
        target = self._target(link, skill, document)
        return self._address(target, skill, page) if target else None

    def _address(self, target: LinkTarget, skill: str, page: str) -> str:
        """The way to a target from one page of a skill."""
        file, fragment = self._place_for(target, page)
        anchor = f"#{encode_link(fragment)}" if fragment else ""
        if anchor and target.skill == skill and file == page:
            return anchor
        path = posixpath.relpath(f"/{target.skill}/{file}", posixpath.dirname(f"/{skill}/{page}"))
        return encode_link(path) + anchor

    def _place_for(self, target: LinkTarget, page: str) -> tuple[str, str]:
        """The file and fragment to send a reader of `page` to. A link to a rule stays in the reader's layer."""
        if not target.rule_id:
            return target.file, target.fragment
        if page == self.handbook_name:
            return page, target.rule_id
        if page.startswith(f"{layout.CONTRACTS}/") and not target.fragment:  # a contract may lack that heading
            return layout.rule_page(layout.CONTRACTS, target.rule_id), ""
        return layout.rule_page(layout.RULES, target.rule_id), target.fragment

    def _wiki_target(self, link: Link, skill: str) -> LinkTarget | None:
        """The rule that `[[rule]]` or `[[skill/rule|text]]` names. Other text in such brackets is no link."""
        name = link.destination.partition("|")[0].strip()
        ref = RuleRef.written_in(skill, name)
        return self._rule_named(ref.skill or skill, ref.id)

    def _target(self, link: Link, skill: str, document: Document) -> LinkTarget | None:
        """What an ordinary link leads to. None for one that stays as it is, which a broken one does too."""
        address, _, fragment = link.destination.partition("#")
        if not address or is_external(address):
            return None
        path = unicodedata.normalize("NFC", unquote(address.partition("?")[0]))
        fragment = unquote(fragment)

        from_document = posixpath.join(skill, posixpath.dirname(document.path), path)
        from_skill_folder = f"{skill}/{path}"  # as authors also write their paths
        for candidate in (from_document, from_skill_folder):
            owner, file = _skill_and_file(candidate)
            if target := self._source_target(owner, file, fragment):
                return target

        owner, _ = _skill_and_file(from_document)
        moved_rule = self._rule_named(owner, layout.rule_id_of(path), fragment)  # or one that got an order number
        if moved_rule and is_markdown(path):
            return moved_rule

        problem = "leads to no file of the skill" if owner in self.skills else "leads outside the sources"
        self.report.warning("broken-link", document.position(link.line), f"`{link.destination}` {problem}")
        return None

    def _source_target(self, owner: str, file: str, fragment: str) -> LinkTarget | None:
        """What a path among a skill's sources becomes in the build. None when nothing is there."""
        skill = self.skills.get(owner)
        if skill is None:
            return None
        if not skill.rules:  # it is copied as it is
            return LinkTarget(owner, file=file, fragment=fragment) if file in skill.files else None

        if rule_id := self._ids_by_source[owner].get(file):
            return LinkTarget(owner, rule_id, fragment=fragment)
        if file.lower() in (*HANDBOOK_NAMES, self.handbook_name.lower()):
            return self._rule_named(owner, fragment) or LinkTarget(owner, file=self.handbook_name, fragment=fragment)
        if fragment and skill.guide and file == skill.guide.path:
            return LinkTarget(owner, file=layout.GUIDE, fragment=fragment)
        if file in RULE_FOLDERS:
            return LinkTarget(owner, file=layout.RULES)
        if file in ("", layout.ROUTER):
            return LinkTarget(owner, file=layout.ROUTER)
        if file == layout.INDEX:
            return LinkTarget(owner, file=layout.INDEX)
        if file in skill.files:
            carried = CarriedFile(owner, file)
            self._carried.add(carried)
            return LinkTarget(owner, file=carried.path, fragment=fragment)
        return None

    def _rule_named(self, skill: str, name: str, fragment: str = "") -> LinkTarget | None:
        """The rule that has this id, in any letter case."""
        rule_id = self._ids_by_folded_id.get(skill, {}).get(name.casefold())
        return LinkTarget(skill, rule_id, fragment=fragment) if rule_id else None

    @cached_property
    def _ids_by_folded_id(self) -> dict[str, dict[str, str]]:
        return {name: {rule.id.casefold(): rule.id for rule in skill.rules} for name, skill in self.skills.items()}

    @cached_property
    def _ids_by_source(self) -> dict[str, dict[str, str]]:
        return {name: {rule.body.path: rule.id for rule in skill.rules} for name, skill in self.skills.items()}


def _skill_and_file(path: str) -> tuple[str, str]:
    """For a path in the folder of skills: the skill, by the name that it is built under, and the path within it."""
    folder, _, file = posixpath.normpath(path).partition("/")
    return slug(folder, max_chars=len(folder) + 1), file
