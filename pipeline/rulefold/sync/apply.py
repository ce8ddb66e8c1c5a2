"""From a plan to changes on disk, touching nothing that is the user's."""

import os
import tomllib
from collections.abc import Iterator
from pathlib import PurePosixPath

from msgspec.structs import replace

from rulefold import blocks
from rulefold.agents.project import ProjectFiles
from rulefold.diagnostics import Report, failure
from rulefold.disk.writer import Change, Target
from rulefold.formats import dump_json
from rulefold.sync import state
from rulefold.sync.json_edit import JsonText
from rulefold.sync.state import Plan, Setting, State
from rulefold.text import canonical, decode, sha256

_NEW_JSON = "{\n}\n"


class Update:
    """The changes that make a project match a plan. An empty plan removes all that is ours."""

    def __init__(self, project: ProjectFiles, plan: Plan, force: bool = False) -> None:
        self.project, self.plan, self.force = project, plan, force
        self.target = Target(project.root)
        self.old = state.load_state(project)
        self.new = State(choices=plan.choices)
        self.objections = Report()
        """What would be lost. The changes are worked out all the same, for `--check` to show."""
        found = [*self._files(), *self._blocks(), *self._settings()]
        self.changes = [change for change in found if _differs(change)]
        self.new.empty_folders.extend(sorted({*self.old.empty_folders, *self._empty_folders()}))
        record = dump_json(self.new) if plan.choices.agents else None
        self.record = Change(state.FILE, self.target.read(state.FILE), record)
        self.changes += [self.record] * _differs(self.record)

    def write(self) -> None:
        """The caller holds the lock. Both states are on record first, so the next sync can finish a killed one."""
        self.objections.raise_errors()
        if not self.changes:
            return
        both = State(
            choices=self.new.choices,
            files=_joined(self.old.files, self.new.files),
            blocks=_joined(self.old.blocks, self.new.blocks),
            settings=[*self.old.settings, *(item for item in self.new.settings if item not in self.old.settings)],
            created=sorted({*self.old.created, *self.new.created}),
            empty_folders=self.new.empty_folders,
        )
        journal = self.record._replace(after=dump_json(both))
        others = [change for change in self.changes if change is not self.record]
        self.target.apply([journal, *others, self.record._replace(before=journal.after)])
        self.target.make_folders(self.new.empty_folders)

    def _files(self) -> Iterator[Change]:
        for path in (*sorted(self.old.files.keys() - self.plan.files.keys()), *sorted(self.plan.files)):
            present, wanted = self.target.read(path), self.plan.files.get(path)
            change = Change(path, present, wanted)
            if present is not None and path not in self.old.files:
                if _differs(change):
                    hint = "Move it, or rename the skill or rule."
                    self.objections.error("not-ours", self.target.at(path), "this file is in the way", hint)
                    yield change
                continue  # the user's own copy stays the user's
            if present is not None and _differs(change):
                self._keep_edits(path, sha256(present) in self.old.files[path], "this generated file")
            if wanted is not None:
                self.new.files[path] = [sha256(wanted)]
            yield change

    def _blocks(self) -> Iterator[Change]:
        for path in sorted({*self.old.blocks, *self.plan.blocks}):
            present = self.target.read(path)
            parts = blocks.parts_of(present or b"", self.target.at(path))
            wanted = blocks.marked(path, self.plan.blocks[path]) if path in self.plan.blocks else ""
            found = sha256(parts.block.encode())
            # Without a record, as in a clone that ignores it, the markers alone say that a block is ours.
            if parts.block and found != sha256(wanted.encode()) and path in self.old.blocks:
                self._keep_edits(path, found in self.old.blocks[path], "the text between the rulefold markers")
            is_created = present is None or path in self.old.created or (path not in self.old.blocks and _only(parts))
            if not wanted:
                rest = blocks.without_block(parts)
                yield Change(path, present, None if is_created and not rest else rest)
                continue
            self.new.blocks[path] = [sha256(wanted.encode())]
            self.new.created.extend([path] * is_created)
            yield Change(path, present, self._valid(path, blocks.with_block(parts, wanted)))

    def _settings(self) -> Iterator[Change]:
        for path in sorted({item.file for item in (*self.old.settings, *self.plan.settings)}):
            present = self.target.read(path)
            is_blank = not decode(present or b"", self.target.at(path).file).strip()
            lead = (present or b"").decode()
            text = JsonText(lead + _NEW_JSON * is_blank, self.target.at(path))
            wanted = [item for item in self.plan.settings if item.file == path]
            ours = [item for item in self.old.settings if item.file == path]
            for item in reversed(ours):
                if replace(item, kept_depth=0) not in wanted:
                    text.remove(item.path, item.value, item.is_item, item.kept_depth)
            for item in wanted:
                self._add(text, item, ours)
            is_created = is_blank or path in self.old.created
            self.new.created.extend([path] * (is_created and bool(wanted)))
            if is_created and not wanted and text.text.replace("\r", "").strip("\ufeff \n") == _NEW_JSON.strip():
                yield Change(path, present, None)
            else:
                yield Change(path, present, text.text.encode())

    def _add(self, text: JsonText, item: Setting, ours: list[Setting]) -> None:
        present = text.get(item.path)
        recorded = [old for old in ours if replace(old, kept_depth=0) == item]
        if item.value in (present if item.is_item and isinstance(present, list) else [present]):
            self.new.settings.extend(recorded[:1])  # without a record, the user put it there
        elif present is not None and not item.is_item:
            message = f"`{'.'.join(item.path)}` is already set to something else"
            self.objections.error("not-ours", self.target.at(item.file), message, "Remove or rename it.")
        else:
            # A container that another value of ours made is ours for this one too.
            related = [
                old for old in (*ours, *self.new.settings) if (old.file, old.path[0]) == (item.file, item.path[0])
            ]
            depth = 0 if any(not old.kept_depth for old in related) else text.existing_depth(item.path)
            self.new.settings.append(replace(item, kept_depth=depth))
            text.add(item.path, item.value, item.is_item)

    def _keep_edits(self, path: str, is_as_written: bool, what: str) -> None:
        if not is_as_written and not self.force:
            hint = "Move what you want to keep into the sources or out of the block, then sync with --force."
            self.objections.error("edited-output", self.target.at(path), f"{what} was edited by hand", hint)

    def _valid(self, path: str, data: bytes) -> bytes:
        if path.endswith(".toml"):
            try:
                tomllib.loads(decode(data, path))
            except tomllib.TOMLDecodeError as error:
                raise failure("bad-toml", self.target.at(path), f"rulefold's entry cannot be added: {error}") from None
        return data

    def _empty_folders(self) -> Iterator[str]:
        """Deleting our last file removes the folders above it, and these were the user's."""
        folders = {change.path.rpartition("/")[0] for change in self.changes if change.before is None}
        parents = {parent for folder in map(PurePosixPath, folders) for parent in (folder, *folder.parents)}
        for parent in parents - {PurePosixPath(".")}:
            if (self.project.root / parent).is_dir() and not os.listdir(self.project.root / parent):
                yield str(parent)


def _only(parts: blocks.Parts) -> bool:
    return bool(parts.block) and not blocks.without_block(parts)


def _differs(change: Change) -> bool:
    if change.before is None or change.after is None:
        return change.before is not change.after
    return canonical(change.before) != canonical(change.after)


def _joined(old: dict[str, list[str]], new: dict[str, list[str]]) -> dict[str, list[str]]:
    return {path: [*old.get(path, ()), *new.get(path, ())] for path in old | new}
