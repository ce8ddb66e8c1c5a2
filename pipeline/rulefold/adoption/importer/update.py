"""Bring what the originals say today into a skill, without losing what the user has written there since."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

from rulefold.adoption.importer.record import ImportRecord, RuleOrigin
from rulefold.base.diagnostics import Position, Report
from rulefold.base.text import canonical, decode, sha256
from rulefold.files.ownership import OwnedFiles
from rulefold.files.writer import Change, Target
from rulefold.markdown.frontmatter import split_frontmatter

OnConflict = Literal["stop", "keep", "replace"]
"""What to do with a rule that was edited both in its file and in its original."""

_FOLDERS_IN_A_LINK = re.compile(r"(?<=\]\()[^()\s:]*/(?=[^()\s/])|/(?=\))")
_WAYS_ON = (
    "Copy the change into this file, and run again with `--on-conflict keep`. "
    "Or take the original's text with `--on-conflict replace`, or compare the two by importing --to another folder."
)


@dataclass
class SkillUpdate:
    """Decides for each rule file from three versions: the last import's, the one on disk, and today's."""

    target: Target
    """The skill's folder."""
    last: ImportRecord
    report: Report
    changes: list[Change] = field(default_factory=list)
    _files: dict[str, list[str]] = field(default_factory=dict)
    _origins: dict[str, RuleOrigin] = field(default_factory=dict)

    def bring_in(self, path: str, wanted: bytes, origin: RuleOrigin, on_conflict: OnConflict) -> None:
        self._files[path] = [sha256(wanted)]
        self._origins[path] = origin
        owned = OwnedFiles(self.last.files)
        if owned.standing(path, wanted) == "ours":
            return  # the original has not changed, so whatever the user did to the file stands

        present = self.target.read(path)
        if present is None:
            conflict = "was deleted here, and has changed in" if path in owned.paths else ""
        elif owned.standing(path, present) == "ours":
            conflict = ""
        elif canonical(present) == wanted:
            return
        elif path in owned.paths:
            conflict = "was edited here, and has also changed in"
        elif _gist(present, origin, self.target.at(path)) == _gist(wanted, origin, self.target.at(path)):
            conflict = ""
        else:
            conflict = "was imported without a record, as earlier versions did, and now differs from"

        if not conflict or on_conflict == "replace":
            self.changes.append(Change(path, present, wanted))
        elif on_conflict == "stop":
            message = f"this rule {conflict} {' and '.join(origin.originals)}"
            self.report.error("import-conflict", self.target.at(path), message, _WAYS_ON)

    def settle_the_rest(self, prune: bool) -> None:
        """Deal with the rules that no original holds any more.

        They stay unless `prune` is set: people delete an original's text because it now lives in the skill.
        """
        owned = OwnedFiles(self.last.files)
        for path, origin in self.last.origins.items():
            present = None if path in self._origins else self.target.read(path)
            if present is None:
                continue
            is_unedited = owned.standing(path, present) == "ours"
            if prune and is_unedited:
                self.changes.append(Change(path, present, None))
                continue

            # Without its originals, a later section of the same title is a new rule, and does not overwrite this.
            self._origins[path] = RuleOrigin((), origin.title, origin.text)
            if path in owned.paths:
                self._files[path] = owned.hashes[path]
            if origin.originals or prune:
                message = (
                    f"`{origin.title}` is no longer in {' or '.join(origin.originals) or 'any original'}; it stays"
                )
                hint = "If it no longer holds, delete this file" + (", or use --prune." if is_unedited else ".")
                self.report.warning("original-gone", self.target.at(path), message, hint)

    def record(self) -> ImportRecord:
        return ImportRecord(1, self.last.project, self._files, self._origins)


def _gist(content: bytes, origin: RuleOrigin, at: Position) -> tuple[dict[str, Any], str]:
    """A rule file without what versions of `import` write differently: its origin, and the folders in its links."""
    fields, body, _at = split_frontmatter(decode(content, at.file), at)
    values = {key: value for key, value in fields.values.items() if key != "importedFrom"}
    if fields.text("title").startswith(f"{origin.title} (") and fields.text("title").endswith(
        f"{origin.originals[0]})"
    ):
        values["title"] = origin.title
    return values, _FOLDERS_IN_A_LINK.sub("", body.strip())
