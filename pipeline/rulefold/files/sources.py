"""What a source file is, and a skill's files in memory."""

import os
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from rulefold.base import limits
from rulefold.base.diagnostics import Diagnostic, Position, failure
from rulefold.model.upstream import Upstream

RULE_FOLDERS = ("rules", "references", "reference")
HANDBOOK_NAMES = ("handbook.md", "agents.md")
# Control characters, line separators, backslashes, and bytes that are not UTF-8.
_NOT_PORTABLE = r"[\x00-\x1f\x7f-\x9f\u2028\u2029\\\ud800-\udfff]"
_HOLDS_SECRETS = re.compile(r"\.env(\.(?!example|sample|template|dist).*)?")
_VISIBLE_CLUTTER = ("node_modules", "__pycache__", "__MACOSX", "Thumbs.db", "Icon\r")
_HIDDEN_CLUTTER = r"""(?ix) \.(
        git | hg | svn | jj | bzr                                     # version control
      | DS_Store | _.* | nfs[0-9a-f]+ | fuse_hidden.*                 # the system
      | (.*\.)?sw[a-p] | .*\.kate-swp | .*~ | \#.* | ~lock\..*        # editors' swap and lock files
      | .*cache | coverage | hypothesis | ipynb_checkpoints | turbo   # tools' caches
      | venv | tox | nox | gradle | terraform                         # installed packages
      | rulefold.*
    )"""


@dataclass(frozen=True)
class SkillFolder:
    """One skill's source files, by their paths within its folder."""

    name: str
    location: str
    """The folder as the user names it, for messages."""
    files: Mapping[str, bytes]
    name_of_last_resort: str = field(default="", kw_only=True)
    """The project's name, if `name` is only that of the folder of skills, and the frontmatter should give a better."""
    executable: frozenset[str] = frozenset()
    """The paths in `files` that have the executable bit."""
    upstream: Upstream | None = None
    remarks: tuple[Diagnostic, ...] = ()
    """Warnings and notes from reading the folder, such as on what was left out. The build passes them on."""
    is_faulty: bool = False
    """Whether it is an upstream skill that failed to compile."""
    package: str = ""
    """The folder of the monorepo's package that it belongs to."""
    namesake: str = ""
    """The name that it had, if it was given its package's too."""

    def at(self, path: str, line: int = 1) -> Position:
        return Position(Path(self.location, path).as_posix(), line)

    def find(self, name: str) -> str | None:
        """The path that is `name` in any letter case."""
        return next((path for path in self.files if path.lower() == name.lower()), None)


def is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".mdc", ".markdown"))


def is_mdx(path: str) -> bool:
    return path.lower().endswith(".mdx")


def is_page(path: str) -> bool:
    """Whether a file can be read as rules: it is Markdown, or MDX, whose components are kept as text."""
    return is_markdown(path) or is_mdx(path)


def is_hidden(name: str) -> bool:
    """Whether a file or folder of this name is never a rule, and has no say in which folders are skills."""
    return name.startswith(".") or name in _VISIBLE_CLUTTER


def is_clutter(name: str) -> bool:
    """Whether a file or folder of this name was left by a tool, and so is no part of any skill."""
    if name.startswith("."):
        return re.fullmatch(_HIDDEN_CLUTTER, name) is not None
    return name in _VISIBLE_CLUTTER


def may_hold_secrets(name: str) -> bool:
    """Whether a file or folder of this name often holds keys and passwords, as `.env` and `.env.local` do."""
    return _HOLDS_SECRETS.fullmatch(name) is not None


def is_portable(path: str) -> bool:
    """Whether every system can spell a path."""
    if path.isprintable():  # this spares compiling the pattern, whose wide ranges make that slow
        return "\\" not in path
    return re.search(_NOT_PORTABLE, path) is None


def portable_name(name: str) -> str:
    """A name from the system as UTF-8 whatever the locale, and composed, which on macOS it is not."""
    if name.isascii():
        return name
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="surrogateescape"))


def read_file(path: str | Path) -> bytes:
    """A file's content, provided that it is within the limit."""
    with open(path, "rb", buffering=1 << 13) as file:
        size = os.fstat(file.fileno()).st_size or limits.FILE_BYTES  # a pipe does not know its size
        data = file.read(min(size, limits.FILE_BYTES) + 1)
    if len(data) > limits.FILE_BYTES:
        raise failure("too-large", Position(str(path)), f"the file passes the limit of {limits.FILE_BYTES:,} bytes")
    return data
