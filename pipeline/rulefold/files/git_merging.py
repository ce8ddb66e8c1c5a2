"""Merging the lines of a text that two sides have changed, with `git merge-file`."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from rulefold.base.diagnostics import Position, RulefoldError, failure
from rulefold.files.writer import write_files

_MOST_CONFLICTS_COUNTED = 127  # the exit status of `git merge-file` counts them, and a higher one is an error


def merged(base: bytes, one: bytes, other: bytes) -> bytes | None:
    """A text with the changes that both sides made to `base`. None where they overlap, or where git is missing."""
    try:
        text, has_conflicts = merged_with_markers(base, one, other, "one", "other")
    except RulefoldError:
        return None
    return None if has_conflicts else text


def merged_with_markers(base: bytes, one: bytes, other: bytes, one_label: str, other_label: str) -> tuple[bytes, bool]:
    """A text with the changes that both sides made to `base`, and whether it has markers where they overlap."""
    return _merge_file(base, one, other, ["-L", one_label, "-L", "before both", "-L", other_label])


def merged_in_favour(base: bytes, favoured: bytes, other: bytes) -> bytes:
    """A text with the changes that both sides made to `base`, and only the favoured side's where they overlap."""
    merged, _has_markers = _merge_file(base, favoured, other, ["--ours"])
    return merged


def _merge_file(base: bytes, one: bytes, other: bytes, options: Sequence[str]) -> tuple[bytes, bool]:
    sides = {"one": one, "base": base, "other": other}
    command = ["git", "merge-file", "--stdout", *options, *sides]
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), sides)
        try:
            done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
        except FileNotFoundError:
            message = "both sides changed a file, and merging its lines needs git"
            raise failure("git-failed", Position("git"), message, "Install git.") from None
    if not 0 <= done.returncode <= _MOST_CONFLICTS_COUNTED:
        raise failure("git-failed", Position("git"), f"git says: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout, done.returncode > 0
