"""The source files that a build carries along, because a page links to them."""

import posixpath
from typing import NamedTuple

from rulefold.files.sources import is_markdown
from rulefold.model import layout
from rulefold.model.agents import nested_file_names

_ASIDE = "files"  # the folder for those that cannot keep their own paths
_GENERATED_FOLDERS = (layout.RULES, layout.CONTRACTS, layout.INDEXES)
# An agent would load a carried file of one of these names unasked, or take it for another skill.
_LOADED_BY_NAME = {name.lower() for name in (*nested_file_names(), layout.ROUTER)}


class CarriedFile(NamedTuple):
    """A file of a skill that is no rule, such as a picture or a page of background."""

    skill: str
    source: str
    """Its path among the skill's sources."""

    @property
    def path(self) -> str:
        """Its path in the built skill. Where that can be, it is the same, so that prose which names it stays true."""
        if posixpath.basename(self.source).lower() in _LOADED_BY_NAME:
            return f"{_ASIDE}/{self.source.removesuffix('.md')}.linked.md"
        if _could_pass_for_generated(self.source):
            return f"{_ASIDE}/{self.source}"
        return self.source


def _could_pass_for_generated(path: str) -> bool:
    folder, slash, _ = path.partition("/")
    is_among_generated_files = not slash or folder.casefold() in _GENERATED_FOLDERS
    return is_among_generated_files and (is_markdown(path) or path == layout.ROUTING)
