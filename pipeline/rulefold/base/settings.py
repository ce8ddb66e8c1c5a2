"""The optional `rulefold.toml`. Flags win over it.

The tables are described in comments, since a docstring becomes part of the published schema.
"""

import re
from bisect import bisect_left
from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from rulefold.base.diagnostics import Position, failure
from rulefold.base.formats import load_toml
from rulefold.base.impact import Impact
from rulefold.base.text import decode

FILE_NAME = "rulefold.toml"

Tokenizer = Literal["embedded", "tiktoken"]
LintLevel = Literal["error", "warning", "note", "off"]
NonNegative = Annotated[int, Meta(ge=0)]
Price = Annotated[float, Meta(gt=0, le=1e6)]
Percent = Annotated[float, Meta(le=100)]


class SettingsTable(Struct, frozen=True, forbid_unknown_fields=True):
    """A table of settings. An unknown key is an error, since it would silently do nothing."""


class Examples(SettingsTable, frozen=True):
    """How examples are told from the rule. The words add to the built-in ones."""

    bad: tuple[str, ...] = ()
    good: tuple[str, ...] = ()
    short_code_lines: NonNegative = 10


# The gates of `measure`, and what its computed figures assume.
class Measure(SettingsTable, frozen=True):
    dir: str = "measurements"
    audit_skill: str | None = None
    median_tokens: NonNegative = 10_000
    largest_tokens: NonNegative = 12_000
    one_load_saving: Percent = 70
    all_phases_saving: Percent = 60
    precision: Annotated[float, Meta(gt=0, le=1)] = 0.8
    turns: Annotated[int, Meta(ge=1)] = 20
    input_price: Price = 3.0
    """Dollars for a million tokens, as are the next two."""
    cache_write_price: Price = 3.75
    cache_read_price: Price = 0.3


# The file of accepted changes, and more words for the audit.
class Audit(SettingsTable, frozen=True):
    accepted: str = "audit-accepted.toml"
    cues: dict[str, tuple[str, ...]] = {}
    """Words that add to the built-in ones, by kind of cue."""


# Each check's level, and the budgets.
class Lint(SettingsTable, frozen=True):
    levels: dict[str, LintLevel] = {}
    condition_chars: NonNegative = 160
    router_tokens: NonNegative = 600
    contract_tokens: NonNegative = 1_500


# Which agents `sync` serves, and its budgets.
class Sync(SettingsTable, frozen=True):
    agents: tuple[str, ...] = ()
    always_tokens: NonNegative = 8_000
    """The most that our own text may cost an agent at start."""
    router_rows: NonNegative = 20
    """A skill with more lazy rules than this gets one row, which leads to a table of them."""
    require_route: bool = False
    command: str = ""
    """How hooks and MCP clients start rulefold. By default `rulefold`."""


# An agent that rulefold does not know. Paths are from the project's root, or for `user_` keys from the user's home.
class DescribedAgent(SettingsTable, frozen=True):
    title: str = ""
    entry_file: Annotated[str, Meta(min_length=1)] = "AGENTS.md"
    skills: Annotated[str, Meta(min_length=1)] = ".agents/skills"
    rules: str = ""
    """The folder of its path-scoped rule files."""
    rules_like: str = ""
    """The known agent whose format those have."""
    mcp: str = ""
    mcp_key: Annotated[str, Meta(pattern=r"^[\w.-]+\Z")] = "mcpServers"
    user_file: Annotated[str, Meta(pattern=r"^$|\.md$")] = ""
    """A project's settings may have been written by anybody, and so cannot name just any file in the user's home."""
    user_skills: Annotated[str, Meta(pattern=r"^$|/skills/?$")] = ""


# What the hook denies, asks for, logs and recalls.
class Hooks(SettingsTable, frozen=True):
    deny_first_write: Impact | bool = Impact.CRITICAL
    stop_gate: bool = False
    receipt: str = ".rulefold/receipt.json"
    log: bool = True
    recall: bool = False
    """Whether a prompt brings strongly matching passages of archived conversations, and notes of the registry."""
    recall_tokens: Annotated[int, Meta(ge=100, le=2_000)] = 400
    """The most that those may cost for one prompt."""


# What `review` and the hook's patterns on code leave alone.
class Reviewing(SettingsTable, frozen=True):
    ignore: tuple[str, ...] = ()
    """Globs, such as those of generated or vendored code."""


# Where the team's registry is.
class Registry(SettingsTable, frozen=True):
    """The token is never a setting: it comes from RULEFOLD_TOKEN."""

    url: str = ""
    workspace: str = ""
    timeout: Annotated[float, Meta(gt=0, le=30)] = 1.0
    """How many seconds a hook waits before it uses its local copy."""


# A git repository or a folder, from which `add` took skills.
class Source(SettingsTable, frozen=True, omit_defaults=True):
    url: Annotated[str, Meta(min_length=1)]
    ref: str = ""
    """A branch, tag or commit. By default, the source's own default branch."""
    path: str = ""
    """The folder of the source in which to look for skills."""
    skills: tuple[str, ...] = ()
    """By default, all of them."""


# The whole of rulefold.toml. Folders are relative to the project's root.
class Settings(SettingsTable, frozen=True):
    skills: str = "skills"
    out: str = "build"
    expand: Impact | None = None
    """None means HIGH for `build`, and the level of the last build for commands that read it."""
    tokenizer: Tokenizer = "embedded"
    handbook_name: Annotated[str, Meta(pattern=r"^\w[\w.-]*\.md\Z")] = "HANDBOOK.md"
    index_tokens: Annotated[int, Meta(ge=200)] = 6_000
    packages: tuple[str, ...] = ()
    """Globs for the folders that may have rules of their own, such as `packages/*`."""
    agents: dict[Annotated[str, Meta(pattern=r"^[a-z][a-z0-9-]*\Z")], DescribedAgent] = {}
    examples: Examples = Examples()
    audit: Audit = Audit()
    lint: Lint = Lint()
    measure: Measure = Measure()
    sync: Sync = Sync()
    hooks: Hooks = Hooks()
    review: Reviewing = Reviewing()
    registry: Registry = Registry()
    sources: tuple[Source, ...] = ()
    overrides: dict[str, dict[str, Any]] = {}
    """By a rule's ref or a skill's name: the keys that take the place of its own."""

    @property
    def expand_level(self) -> Impact:
        return self.expand or Impact.HIGH

    def is_for_a_project(self) -> bool:
        """False for one person's rules, which commands such as `index` and `review` do not read."""
        return True

    def by_package(self) -> Mapping[str, "Settings"]:
        """The settings of each package that has rules, by its folder. One that lies in another comes after it."""
        return {}

    def in_root(self, path: str) -> Path:
        """The way to a path of the project from where this process stands."""
        return Path(path)

    def position_of(self, *words: str) -> Position:
        """The line of rulefold.toml that is reached by finding these keys or values one after the other."""
        return Position(FILE_NAME)


class SettingsFromFile(Settings, frozen=True):
    """Settings that know the file that they were read from."""

    root: str = "."
    text: str = ""
    file: str = FILE_NAME
    """From the project's root."""
    found_packages: dict[str, Settings] = {}
    is_personal: bool = False

    def is_for_a_project(self) -> bool:
        return not self.is_personal

    def by_package(self) -> Mapping[str, Settings]:
        return self.found_packages

    def in_root(self, path: str) -> Path:
        return Path(self.root, path)

    def position_of(self, *words: str) -> Position:
        line = 1
        for word in words:
            lines = _lines_by_word(self.text).get(word, [])
            following = bisect_left(lines, line)
            if following < len(lines):
                line = lines[following]
        return Position(self.file, line)


@lru_cache(maxsize=2)
def _lines_by_word(text: str) -> dict[str, list[int]]:
    """The lines on which each key and each quoted text of a TOML file stands."""
    word_or_comment = re.compile(r""""([^"]*)"|'([^']*)'|([\w-]+)|#.*""")
    lines: dict[str, list[int]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        for groups in word_or_comment.findall(line):
            lines.setdefault("".join(groups), []).append(number)
    return lines


def load_settings(file: Path = Path(FILE_NAME)) -> Settings:
    return parse_settings(file.read_bytes() if file.is_file() else None, file)


def parse_settings(data: bytes | None, file: Path = Path(FILE_NAME)) -> Settings:
    """The settings that `file` gives if it has this content. None is for a file that is not there."""
    settings = parse_own_settings(data, file)
    if not settings.packages:
        return settings
    found: dict[str, Settings] = {}
    for folder in _package_folders(settings):
        own_file = settings.in_root(folder) / FILE_NAME
        own = parse_own_settings(own_file.read_bytes() if own_file.is_file() else None, own_file)
        found[folder] = replace(own, file=f"{folder}/{FILE_NAME}")
    return replace(settings, found_packages=found)


def parse_own_settings(data: bytes | None, file: Path) -> SettingsFromFile:
    """Those of one file, without a look at its packages."""
    root = file.parent.as_posix()
    if data is None:
        return SettingsFromFile(root=root)
    written = load_toml(data, Settings, str(file))
    return SettingsFromFile(**asdict(written), root=root, text=decode(data, str(file)))


def with_skills(settings: Settings, folder: str) -> Settings:
    """The settings with the folder of skills that the user named. Any but the project's own comes without packages."""
    if settings.packages and Path(folder).resolve() != Path(settings.skills).resolve():
        settings = replace(settings, packages=(), found_packages={})
    return replace(settings, skills=folder)


def names_a_package(settings: Settings, folder: str) -> bool:
    """The last pattern that fits decides. As in a shell, `*` leaves out folders such as `.claude`."""
    names = folder.split("/")
    if not folder or folder in (settings.out, settings.skills):
        return False
    for written in reversed(settings.packages):
        parts = _package_pattern(written, settings).parts
        if len(parts) == len(names) and all(map(_fits, names, parts)):
            return not written.startswith("!")
    return False


def _fits(name: str, pattern: str) -> bool:
    return fnmatchcase(name, pattern) and (pattern.startswith(".") or not name.startswith("."))


def _package_pattern(written: str, settings: Settings) -> PurePosixPath:
    pattern = PurePosixPath(written.removeprefix("!").replace("\\", "/").strip("/"))
    if not pattern.parts or ".." in pattern.parts or "**" in str(pattern) or ":" in str(pattern):
        message = f"`{written}` must name folders below the root, with `*` for any one name"
        raise failure("bad-value", settings.position_of("packages", written), message)
    return pattern


def _package_folders(settings: Settings) -> list[str]:
    """The folders that `packages` names, and that have settings or skills."""
    root = settings.in_root(".")
    found = (path for written in settings.packages for path in root.glob(str(_package_pattern(written, settings))))
    folders = {path.relative_to(root).as_posix() for path in found if path.is_dir()}

    def has_rules(folder: str) -> bool:
        is_a_link = (root / folder).resolve() != root.resolve() / folder
        return not is_a_link and ((root / folder / FILE_NAME).is_file() or (root / folder / Settings().skills).is_dir())

    return sorted(folder for folder in folders if names_a_package(settings, folder) and has_rules(folder))
