"""The texts of a skill, whether they lie in its folder or were made by splitting its handbook."""

from collections.abc import Collection, Mapping

from msgspec import Struct
from msgspec.structs import replace

from rulefold.base.diagnostics import Position, Report
from rulefold.base.text import decode
from rulefold.files.sources import RULE_FOLDERS, SkillFolder
from rulefold.markdown.blocks import parse_page
from rulefold.markdown.conflicts import find_conflicts, refuse_conflicts
from rulefold.markdown.pasted import warn_if_badly_pasted
from rulefold.model.document import Document


class SkillTexts(Struct):
    """Hands out a skill's Markdown, checked for what a merge or a paste left in it, and notes which files it read."""

    folder: SkillFolder
    made: Mapping[str, tuple[str, Position]] = {}
    """The files that a handbook was split into, each with its place in that handbook."""
    used: set[str] = set()
    """The paths in the folder that the build rests on."""

    def read(self, path: str, keys: Collection[str], report: Report, is_copied: bool = False) -> tuple[str, Position]:
        """A file's text, and where it starts. `keys` are those that its frontmatter may have.

        A merge conflict is an error, unless the file `is_copied` as it is, and so may be somebody else's.
        """
        if path in self.made:
            return self.made[path]  # checked as part of its handbook
        self.used.add(path)
        at = self.folder.at(path)
        text = decode(self.folder.files[path], at.file)

        if is_copied:
            report.extend(replace(conflict, severity="warning") for conflict in find_conflicts(text, at))
        else:
            refuse_conflicts(text, at, report)
        warn_if_badly_pasted(text, at, keys, report)
        return text, at

    def beside_the_rules(self, name: str, report: Report) -> Document | None:
        """A page such as `_sections.md`, from the rules' folder or the one above it."""
        for place in (*(f"{rule_folder}/{name}" for rule_folder in RULE_FOLDERS), name):
            path = place if place in self.made else self.folder.find(place)
            if path:
                text, at = self.read(path, keys=(), report=report)
                return parse_page(text, path, at)
        return None
