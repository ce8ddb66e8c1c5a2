"""A folder of generated files that has no manifest, with a record of which files are ours."""

from collections.abc import Mapping
from pathlib import Path

from rulefold.diagnostics import Report
from rulefold.disk.writer import Change, Target
from rulefold.formats import dump_json, load_json
from rulefold.text import sha256

_RECORD = ".rulefold-files.json"


def replace_generated(root: Path, files: Mapping[str, bytes]) -> None:
    target, report = Target(root), Report()
    with target.locked():
        record = target.read(_RECORD)
        owned = load_json(record, dict[str, list[str]], target.at(_RECORD).file) if record else {}
        found = (Change(path, target.read(path), files.get(path)) for path in {**owned, **files})
        changes = [change for change in found if change.before != change.after]
        for change in changes:
            if change.before is not None and sha256(change.before) not in owned.get(change.path, ()):
                hint = "Move it, or choose another folder."
                report.error("not-ours", target.at(change.path), "rulefold did not write this file as it is", hint)
        report.raise_errors()
        new = {path: [sha256(data)] for path, data in files.items()}
        # Both states are on record first, so the next run can finish one that was killed.
        both = dump_json({path: owned.get(path, []) + new.get(path, []) for path in owned | new})
        target.apply([Change(_RECORD, record, both), *changes, Change(_RECORD, both, dump_json(new))])
