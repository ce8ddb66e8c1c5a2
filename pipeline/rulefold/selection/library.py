"""A build as selection sees it: routing, pages, and the names that rules go by."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path

from rulefold.base.diagnostics import Position, Report, did_you_mean, failure
from rulefold.base.formats import load_json
from rulefold.compiler.render.parts import whole_page
from rulefold.files.writer import Target
from rulefold.model import layout
from rulefold.model.catalog import Catalog, Entry, SkillRouting
from rulefold.model.ref import RuleRef

ARGUMENTS = Position("arguments")
_CODES = re.compile(r"([A-Z]+)(\d{1,9})(?: *(?:-|–|\.\.) *(?:\1)?(\d{1,9}))?")
_DIGEST_DIGITS = 8
_RESCAN = "The rules have changed. Scan the index again, and use its codes and digest."


class Library:
    def __init__(
        self, catalog: Catalog, read: Callable[[str], bytes | None], location: str = "", notice: str = ""
    ) -> None:
        self.notice = notice
        self.catalog, self._read, self.location = catalog, read, location

    @classmethod
    def in_folder(cls, folder: Path) -> "Library | None":
        """A build, or the skills that a sync installed."""
        target = Target(folder)
        files = sorted(folder.glob(f"*/{layout.ROUTING}"))
        skills = [load_json(file.read_bytes(), SkillRouting, file.as_posix()) for file in files]
        catalog = Catalog(skills)
        for entry in catalog:
            if missing := {*entry.requires_selected, *entry.review_with} - catalog.rules.keys():
                message = f"`{entry.ref}` leads to `{min(missing)}`, which is not here"
                raise failure("stale-build", target.at(entry.skill), message, "Build or sync again.")
        return cls(catalog, target.read, folder.as_posix()) if skills else None

    @classmethod
    def of_pages(cls, pages: Mapping[str, str], notice: str = "") -> "Library":
        """A build that a registry sent."""
        routings = (path for path in pages if path.partition("/")[2] == layout.ROUTING)
        catalog = Catalog(load_json(pages[path].encode(), SkillRouting, path) for path in routings)
        return cls(catalog, lambda path: pages[path].encode() if path in pages else None, "registry", notice)

    def page(self, path: str) -> str:
        """A page's text, its continuations included."""
        if (text := whole_page(path, self._read)) is not None:
            return text
        raise failure(
            "stale-build", Position(f"{self.location}/{path}"), "this page is missing", "Build or sync again."
        )

    def skill(self, name: str, at: Position = ARGUMENTS) -> SkillRouting:
        if found := self.catalog.skills.get(name.strip("/").lower()):
            return found
        raise failure(
            "unknown-skill", at, f"no skill with rules is named `{name}`{did_you_mean(name, self.catalog.skills)}"
        )

    def resolve(self, name: str, at: Position = ARGUMENTS, skill: str = "") -> list[Entry]:
        """The rules that a ref, an id, a code or a range of codes names. Within `skill`, an id comes first."""
        name = name.strip().removesuffix(".md")
        if entry := self.catalog.rules.get(RuleRef.written_in(skill, name)):
            return [entry]
        if codes := _CODES.fullmatch(name.rstrip("!*").upper()):
            first, last = (f"{codes[1]}{int(number)}" for number in (codes[2], codes[3] or codes[2]))
            if first in self._by_code and last in self._by_code and int(codes[2]) <= int(codes[3] or codes[2]):
                return [self._by_code[f"{codes[1]}{n}"] for n in range(int(codes[2]), int(codes[3] or codes[2]) + 1)]
        found = [entry for entry in self._by_name.get(name.lower(), ()) if skill in ("", entry.skill)]
        if len(found) == 1:
            return found
        if found:
            raise failure("unknown-target", at, f"`{name}` could be {' or '.join(entry.ref for entry in found)}")
        known = (entry.id if skill else entry.ref for entry in self.catalog if skill in ("", entry.skill))
        raise failure("unknown-target", at, f"there is no rule `{name}`{'' if codes else did_you_mean(name, known)}")

    def resolve_all(self, names: Iterable[str]) -> list[Entry]:
        report, found = Report(), []
        for name in _each(names):
            with report.collecting():
                found += self.resolve(name)
        report.raise_errors()
        return found

    def check_digests(self, digests: Iterable[str]) -> None:
        for digest in _each(digests):
            if not any(is_digest(digest, skill) for skill in self.catalog.skills.values()):
                raise failure("stale-digest", ARGUMENTS, f"`{digest}` is the current digest of no skill", _RESCAN)

    @cached_property
    def _by_code(self) -> dict[str, Entry]:
        return {entry.code: entry for entry in self.catalog}

    @cached_property
    def _by_name(self) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {}
        for entry in self.catalog:
            found.setdefault(entry.id.lower(), []).append(entry)
            found.setdefault(entry.ref.lower(), []).append(entry)
        return found


def is_digest(written: str, skill: SkillRouting) -> bool:
    """The whole digest, or its first digits."""
    digits = re.split("[:=]", written.strip().lower())[-1]
    return len(digits) >= _DIGEST_DIGITS and skill.digest.startswith(f"sha256:{digits}")


def _each(names: Iterable[str]) -> Iterator[str]:
    return (name for written in names for name in map(str.strip, written.split(",")) if name)
