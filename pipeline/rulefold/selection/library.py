"""A build as selection sees it: its routing, its pages, and the names that its rules go by."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path

from rulefold.base.diagnostics import Position, Report, did_you_mean, failure
from rulefold.base.formats import load_json
from rulefold.compiler.render.parts import whole_page
from rulefold.files.contained import ContainedFolder
from rulefold.model import layout
from rulefold.model.catalog import Catalog, Entry, SkillRouting
from rulefold.model.ref import RuleRef

ARGUMENTS = Position("arguments")
"""Where an error lies when it is in what the caller asked for, and in no file."""

_CODE_OR_RANGE = re.compile(
    r"""
    (?P<letters>[A-Z]+) (?P<first>\d{1,9})      # R3
    (?: [ ]* (?:-|–|\.\.) [ ]*                  # and, for a range, a dash or two dots
        (?P=letters)? (?P<last>\d{1,9})         # before R9, or just 9
    )?
    """,
    re.VERBOSE,
)
_INDEX_MARKS = "!*"  # they follow a code in the index, and agents copy them along
_SHORTEST_DIGEST = 8  # digits
_REBUILD = "Build or sync again."
_WHY_DISABLED = "Leave it out. Its `load`, or that of its skill, is `never`."
_RESCAN = "The rules have changed. Scan the index again, and use its codes and digest."


class Library:
    """The rules that can be selected, wherever they are kept: in memory, in a folder, or in a registry's reply."""

    def __init__(
        self, catalog: Catalog, read: Callable[[str], bytes | None], location: str = "", notice: str = ""
    ) -> None:
        self.catalog = catalog
        self._read = read
        self.location = location
        """How errors name the place that holds the pages."""
        self.notice = notice
        """What the user should know of these rules, such as that they are an old copy."""
        self.disabled_at: Mapping[str, Position] = {}
        """The refs and skills that the settings take out of the build, in lower case."""

    @classmethod
    def in_folder(cls, folder: Path) -> "Library | None":
        """A build, or the skills that a sync installed. None when the folder holds neither."""
        files = sorted(folder.glob(f"*/{layout.ROUTING}"))
        if not files:
            return None
        contained = ContainedFolder(folder)
        catalog = Catalog(load_json(file.read_bytes(), SkillRouting, file.as_posix()) for file in files)
        for entry in catalog:
            missing = [ref for ref in (*entry.requires_selected, *entry.review_with) if ref not in catalog.rules]
            if missing:
                message = f"`{entry.ref}` leads to `{min(missing)}`, which is not here"
                raise failure("stale-build", contained.at(entry.skill), message, _REBUILD)
        return cls(catalog, contained.read, folder.as_posix())

    @classmethod
    def of_pages(cls, pages: Mapping[str, str], notice: str = "") -> "Library":
        """A build that a registry sent."""

        def read(path: str) -> bytes | None:
            return pages[path].encode() if path in pages else None

        routings = []
        for path, text in pages.items():
            _skill, _, path_in_skill = path.partition("/")
            if path_in_skill == layout.ROUTING:
                routings.append(load_json(text.encode(), SkillRouting, path))
        return cls(Catalog(routings), read, "registry", notice)

    def page(self, path: str) -> str:
        """A page's text. A long page that the build holds in parts comes whole."""
        text = whole_page(path, self._read)
        if text is None:
            raise failure("stale-build", Position(f"{self.location}/{path}"), "this page is missing", _REBUILD)
        return text

    def skill(self, name: str, at: Position = ARGUMENTS) -> SkillRouting:
        """The skill that a user means by this name."""
        if found := self.catalog.skills.get(name.strip("/").lower()):
            return found
        self._refuse_if_switched_off(name.strip("/"), at)
        closest = did_you_mean(name, self.catalog.skills)
        raise failure("unknown-skill", at, f"no skill with rules is named `{name}`{closest}")

    def resolve(self, name: str, at: Position = ARGUMENTS, skill: str = "") -> list[Entry]:
        """The rules that a ref, an id, a code or a range of codes names. Within `skill`, an id comes first."""
        name = name.strip().replace("\\", "/").removesuffix(".md")
        if entry := self.catalog.rules.get(RuleRef.written_in(skill, name)):
            return [entry]

        codes = _CODE_OR_RANGE.fullmatch(name.rstrip(_INDEX_MARKS).upper())
        in_range = self._in_range(codes) if codes else []
        if in_range:
            return in_range

        found = self._by_lowercase_name.get(name.lower(), [])
        if skill:
            found = [entry for entry in found if entry.skill == skill]
        found = [entry for entry in found if not entry.disabled] or found
        if len(found) > 1:
            raise failure("unknown-target", at, f"`{name}` could be {' or '.join(entry.ref for entry in found)}")
        if not found:
            self._refuse_if_switched_off(name, at)
            closest = "" if codes else did_you_mean(name, self._names_in(skill))
            raise failure("unknown-target", at, f"there is no rule `{name}`{closest}")
        return list(found)

    def resolve_enabled(self, name: str) -> list[Entry]:
        """The rules that a name selects. A range passes over disabled rules, and one that is named alone is refused."""
        found = self.resolve(name)
        if len(found) == 1:
            refuse_if_disabled(found[0])
        return [entry for entry in found if not entry.disabled]

    def resolve_all(self, names: Iterable[str]) -> list[Entry]:
        """The enabled rules for several names, each of which may be a list with commas. All faults are reported."""
        report = Report()
        found = []
        for name in _split_at_commas(names):
            with report.collecting():
                found += self.resolve_enabled(name)
        report.raise_errors()
        return found

    def check_digests(self, digests: Iterable[str]) -> None:
        """Refuse a digest that is not current, since the codes that came with it may name other rules by now."""
        for digest in _split_at_commas(digests):
            if not any(is_digest(digest, skill) for skill in self.catalog.skills.values()):
                raise failure("stale-digest", ARGUMENTS, f"`{digest}` is the current digest of no skill", _RESCAN)

    def _refuse_if_switched_off(self, name: str, at: Position) -> None:
        """A suggestion would lead an agent from what the team disabled to something that only has a like name."""
        name = name.lower()
        for disabled, by in self.disabled_at.items():
            if disabled in (name, name.partition("/")[0]) or disabled.endswith(f"/{name}"):
                raise failure("disabled-rule", at, f"`{disabled}` is disabled at {by.file}:{by.line}", "Leave it out.")

    def _in_range(self, codes: re.Match[str]) -> list[Entry]:
        """The rules from one code to another. There are none unless both ends exist, in rising order."""
        letters = codes["letters"]
        first = int(codes["first"])
        last = int(codes["last"] or first)
        if f"{letters}{first}" not in self._by_code or f"{letters}{last}" not in self._by_code:
            return []
        return [self._by_code[f"{letters}{number}"] for number in range(first, last + 1)]

    def _names_in(self, skill: str) -> list[str]:
        """The ids of one skill's enabled rules or, without a skill, the refs of all."""
        enabled = [entry for entry in self.catalog if not entry.disabled]
        if skill:
            return [entry.id for entry in enabled if entry.skill == skill]
        return [entry.ref for entry in enabled]

    @cached_property
    def _by_code(self) -> dict[str, Entry]:
        return {entry.code: entry for entry in self.catalog}

    @cached_property
    def _by_lowercase_name(self) -> dict[str, list[Entry]]:
        """Each rule under its id, its ref and the refs that it replaces. Several skills may use the same id."""
        found: dict[str, list[Entry]] = {}
        for entry in self.catalog:
            found.setdefault(entry.id.lower(), []).append(entry)
            for ref in (entry.ref, *entry.replaces):
                found.setdefault(ref.lower(), []).append(entry)
        return found


def refuse_if_disabled(entry: Entry) -> None:
    if entry.disabled:
        raise failure("disabled-rule", ARGUMENTS, f"`{entry.ref}` is disabled: no agent gets it", _WHY_DISABLED)


def short_digest(skill: SkillRouting) -> str:
    """As much of a skill's digest as `is_digest` asks for."""
    return skill.digest[: len("sha256:") + _SHORTEST_DIGEST]


def is_digest(written: str, skill: SkillRouting) -> bool:
    """Whether this is the skill's current digest or its first digits, with or without a label such as `sha256:`."""
    *_labels, digits = re.split("[:=]", written.strip().lower())
    return len(digits) >= _SHORTEST_DIGEST and skill.digest.startswith(f"sha256:{digits}")


def _split_at_commas(arguments: Iterable[str]) -> list[str]:
    items = [item.strip() for argument in arguments for item in argument.split(",")]
    return [item for item in items if item]
