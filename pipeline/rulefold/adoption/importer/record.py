"""What earlier imports wrote into a skill, and which of its files each of today's rules belongs in."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from rulefold.adoption.importer.copies import NewRule, wording
from rulefold.base.diagnostics import Position, RulefoldError, failure
from rulefold.base.formats import Record, load_json
from rulefold.base.text import decode, sha256
from rulefold.files.ownership import Hashes
from rulefold.files.project_files import ProjectFiles
from rulefold.files.writer import Target
from rulefold.markdown.frontmatter import split_frontmatter
from rulefold.model.layout import rule_id_of

RECORD = ".rulefold-import.json"  # in the skill's folder


class RuleOrigin(Record, frozen=True):
    """Where a rule came from, by which it is known again after its text, its heading or its file has changed."""

    originals: tuple[str, ...]
    title: str
    text: str
    """A hash of its wording."""

    @classmethod
    def of(cls, originals: Iterable[str], title: str, body: str) -> "RuleOrigin":
        return cls(tuple(originals), title, sha256(wording(body).encode()))


class ImportRecord(Record, frozen=True):
    """Paths are relative to the skill's folder."""

    format: Literal[1]
    project: str
    """The way from that folder to the project that was imported."""
    files: Hashes
    """What the originals gave for each file at the last import. A file that differs from it was edited."""
    origins: dict[str, RuleOrigin]


def origin_of(rule: NewRule) -> RuleOrigin:
    return RuleOrigin.of(rule.original_paths, rule.piece.title, rule.piece.body)


def read_record(skill: Path, sources: Mapping[str, bytes], project: ProjectFiles) -> ImportRecord:
    """The record in a skill's folder, in which the skill has these `sources`.

    An imported rule that is not on record, as earlier versions left them, gets an origin and no hash.
    """
    target = Target(skill)
    way = Path(os.path.relpath(project.root.resolve(), skill.resolve())).as_posix()
    data = target.read(RECORD) if sources else None
    record = load_json(data, ImportRecord, target.at(RECORD).file) if data else ImportRecord(1, way, {}, {})
    if record.project != way:
        hint = "Give this project's skill another --name. If only a folder has moved, correct `project` in this file."
        raise failure("not-ours", target.at(RECORD), "this skill was imported from another project", hint)

    files, origins = dict(record.files), dict(record.origins)
    missing = {rule_id_of(path): path for path in origins if path not in sources}
    for path, content in sources.items():
        origin = None if path in origins else _stated_origin(content, project)
        if origin is None:
            continue
        if old_path := missing.pop(rule_id_of(path), None):  # the user has moved or renumbered it
            origins[path] = origins.pop(old_path)
            files[path] = files.pop(old_path, [])
        else:
            origins[path] = origin
    return ImportRecord(1, way, files, origins)


def earlier_files(rules: Sequence[NewRule], origins: Mapping[str, RuleOrigin]) -> dict[NewRule, str]:
    """The file of each rule that was imported before. The surest signs are tried first."""
    signs: list[Callable[[RuleOrigin], list[Hashable]]] = [
        lambda origin: [(path, origin.title, origin.text) for path in origin.originals],
        lambda origin: [(origin.title, origin.text)],
        lambda origin: [(path, origin.title) for path in origin.originals],
        lambda origin: [origin.text],
    ]
    unplaced = {rule: origin_of(rule) for rule in rules}
    free = dict(origins)
    found = {}
    for signs_of in signs:
        paths_by_sign: dict[Hashable, deque[str]] = defaultdict(deque)
        for path, origin in free.items():
            for sign in signs_of(origin):
                paths_by_sign[sign].append(path)
        for rule, origin in list(unplaced.items()):
            for sign in signs_of(origin):
                candidates = paths_by_sign[sign]
                while candidates and candidates[0] not in free:
                    candidates.popleft()
                if candidates:
                    found[rule] = candidates[0]
                    del free[candidates[0]], unplaced[rule]
                    break
    return found


def _stated_origin(content: bytes, project: ProjectFiles) -> RuleOrigin | None:
    """What a rule's own frontmatter says. None for a file that was not imported."""
    with suppress(RulefoldError):  # a broken file is reported when the skill is compiled
        fields, body, _at = split_frontmatter(decode(content, ""), Position(""))
        if originals := fields.texts("importedFrom"):
            return RuleOrigin.of([project.real(path) or path for path in originals], fields.text("title"), body)
    return None
