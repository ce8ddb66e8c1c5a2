"""A local folder of skills as a read copy of the registry's: push, pull, and what has drifted."""

import json
import re
from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rulefold.agents.loading import loads
from rulefold.agents.sync.record import load_record
from rulefold.base.diagnostics import Position, Report
from rulefold.base.formats import line_of, load_json
from rulefold.base.places import file_name, state_folder
from rulefold.base.text import sha256
from rulefold.files.project_files import ProjectFiles
from rulefold.files.sources import read_tree
from rulefold.files.writer import Change, Target, write_files
from rulefold.model.agents import AGENTS
from rulefold.model.hook_formats import FILE as TABLE
from rulefold.model.hook_formats import comparable, in_current_format
from rulefold.project.registry.client import RULES_FOLDER, Client, RemoteFile

_ABSENT = RemoteFile(0, None, [])


class Copy:
    def __init__(self, client: Client, folder: Path) -> None:
        self.client, self.folder = client, folder
        # Kept outside the folder, which must stay byte for byte what was pushed.
        self._record = Path(state_folder(), "copies", file_name(f"{client.url} {client.workspace} {folder.resolve()}"))

    def push(self, message: str, base: int | None) -> Any:
        """Propose what was changed here since the last pull. None when nothing was."""
        local, (_, remote), report = read_tree(self.folder), self.client.rule_files(), Report()
        seen = self._seen() if base is None else _hashes(self.client.rule_files(base)[1])
        changes = []
        for path in sorted({*local, *remote}):
            ours, theirs, known = local.get(path), remote.get(path, _ABSENT), seen.setdefault(path, [""])
            if ours == theirs.content:
                seen[path] = [_hash(ours)]
            elif _hash(theirs.content) in known:
                content = None if ours is None else b64encode(ours).decode()
                changes.append({"path": RULES_FOLDER + path, "base": theirs.version, "content": content})
                known.append(_hash(ours))
            elif _hash(ours) not in known:
                hint = "Pull into another folder and merge; then push with --base and the version that you merged."
                report.error("conflict", self._at(path), "this changed in the registry too, since your last pull", hint)
        report.raise_errors()
        proposal = self.client.call("POST", "/proposals", {"message": message, "changes": changes}) if changes else None
        self._remember(seen)
        return proposal

    def pull(self, version: int | None, force: bool) -> tuple[int, list[Change]]:
        version, remote = self.client.rule_files(version)
        target, report = Target(self.folder), Report()
        with target.locked():
            found = (Change(path, target.read(path), file.content) for path, file in remote.items())
            changes = sorted(
                (change for change in found if change.before != change.after), key=lambda c: c.after is not None
            )
            for change in changes:
                if change.before is not None and _hash(change.before) not in remote[change.path].hashes and not force:
                    hint = "Push the change as a proposal, or drop it with --force."
                    report.error("edited-copy", self._at(change.path), "this read copy was edited", hint)
            report.raise_errors()
            target.apply(changes)
        self._remember(_hashes(remote))
        return version, changes

    def diagnose(self, project: ProjectFiles) -> Report:
        local = read_tree(self.folder) if self.folder.is_dir() else {}
        (version, remote), report = self.client.rule_files(), Report()
        for path in sorted({*local, *remote}) if local else ():
            ours, theirs = _hash(local.get(path)), remote.get(path, _ABSENT)
            if ours == _hash(theirs.content):
                continue
            if not ours or ours in theirs.hashes:
                message = f"this read copy is {'older than' if ours else 'missing from'} version {version}"
                report.error("stale-copy", self._at(path), message, "Run `rulefold registry pull`.")
            else:
                hint = "Propose the change with `rulefold registry push`, or drop it with `pull --force`."
                report.error("edited-copy", self._at(path), "no version in the registry has this content", hint)
        self._check_synced(project, report)
        self._check_pointers(project, report)
        return report

    def _check_synced(self, project: ProjectFiles, report: Report) -> None:
        if (table := project.read(TABLE)) and (current := self.client.call("GET", "/rules")):
            synced = comparable(in_current_format(load_json(table, dict[str, Any], project.at(TABLE).file)))
            current = comparable(in_current_format(current))
            if any(synced.get(key) != current[key] for key in ("items", "guards", "paths")):
                message = f"the installed skills are not those of version {current['version']}"
                report.warning("stale-copy", project.at(TABLE), message, "Pull, then run `rulefold sync`.")

    def _check_pointers(self, project: ProjectFiles, report: Report) -> None:
        """An agent that is sent to a read copy may read old rules there, or edit them."""
        if not (folder := project.real(str(self.folder.resolve()))):
            return
        pointer = re.compile(rf"(?:(?<![\w./-])|(?<=\./)){re.escape(folder)}/[\w./-]*")
        generated = load_record(project).files
        for file in {load.file for agent in AGENTS.values() for load in loads(agent, project)} - generated.keys():
            text = (project.read(file) or b"").decode(errors="replace")
            for path in dict.fromkeys(pointer.findall(text)):
                message = f"this points to the read copy `{path.rstrip('.')}`"
                report.warning("points-to-copy", project.at(file, line_of(path, text)), message, "Name the rule's ref.")

    def _seen(self) -> dict[str, list[str]]:
        """For each file, the contents that this folder has pulled or pushed."""
        is_there = self._record.is_file()
        return load_json(self._record.read_bytes(), dict[str, list[str]], str(self._record)) if is_there else {}

    def _remember(self, seen: Mapping[str, list[str]]) -> None:
        write_files(self._record.parent, {self._record.name: json.dumps(seen).encode()})

    def _at(self, path: str) -> Position:
        return Position((self.folder / path).as_posix())


def _hash(content: bytes | None) -> str:
    return "" if content is None else sha256(content)


def _hashes(files: Mapping[str, RemoteFile]) -> dict[str, list[str]]:
    return {path: [_hash(file.content)] for path, file in files.items()}
