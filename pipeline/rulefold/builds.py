"""A project's build: made from its sources, and held against its output folder."""

import difflib
import shlex
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from rulefold.compiler import Build, compile_skills
from rulefold.diagnostics import Diagnostic, Position, Report, failure
from rulefold.disk import outputs
from rulefold.disk.writer import Change, Target
from rulefold.manifest import layer_sizes
from rulefold.settings import Settings, load_settings
from rulefold.stamps import Outcome, Stamp
from rulefold.text import as_text, canonical, plural

_DIFF_LINES = 12
_DIFFS = 5
_MESSAGES = {
    "missing": "this generated file is missing",
    "stale": "this generated file is not what its sources give",
    "edited": "this generated file was edited by hand",
    "leftover": "no source gives this file any more",
    "foreign": "this file differs from what the sources give, and the manifest does not own it",
}


def compile_project(settings: Settings) -> Build:
    return compile_skills(Stamp(settings).sources, settings)


def build_project(stamp: Stamp, force: bool = False) -> tuple[Outcome, list[Change]]:
    build = compile_skills(stamp.sources, stamp.settings)
    changes = outputs.update(Target(Path(stamp.settings.out)), build.files, force)
    return _stamped(stamp, build), changes


def _stamped(stamp: Stamp, build: Build) -> Outcome:
    layers = layer_sizes(build.manifest, build.catalog)
    outcome = Outcome(len(build.catalog.rules), len(build.skills), len(build.files), layers, build.diagnostics)
    stamp.write(outcome, build.files)
    return outcome


def check_project(settings: Settings) -> tuple[Build, tuple[Diagnostic, ...]]:
    """The build that the sources give, and each way in which the output folder differs from it."""
    settings = outputs.as_last_built(settings)
    stamp = Stamp(settings)
    build = compile_skills(stamp.sources, settings)
    _stamped(stamp, build)
    target = Target(Path(settings.out))
    differences = outputs.compare(target, build.files)
    repair = repair_command(settings, force=any(found.state == "edited" for found in differences))
    report = Report()
    for number, found in enumerate(differences):
        diff = "".join(f"\n    {line}" for line in short_diff(found.change)) if number < _DIFFS else ""
        hint = f"Move it away, then run `{repair}`." if found.state == "foreign" else f"Run `{repair}`."
        report.error(f"{found.state}-output", target.at(found.change.path), _MESSAGES[found.state] + diff, hint)
    known = {found.change.path for found in differences}
    for path in outputs.strays(target, build.files):
        if path not in known:
            hint = "Delete or move it yourself: a build removes only its own files."
            report.error("leftover-output", target.at(path), "no build owns this, yet agents would follow it", hint)
    return build, report.diagnostics


def current_build(settings: Settings) -> Build:
    """The build, provided that the output folder holds exactly it."""
    build, problems = check_project(settings)
    if problems:
        message = f"the build is missing or stale ({plural(len(problems), 'file')}, such as {problems[0].file})"
        raise failure("stale-build", Position(settings.out), message, problems[0].hint)
    return build


def repair_command(settings: Settings, force: bool = False) -> str:
    usual = load_settings()
    words = ["rulefold", "build"]
    words += ["--skills", settings.skills] * (settings.skills != usual.skills)
    words += ["--out", settings.out] * (settings.out != usual.out)
    words += ["--expand", settings.expand_level.value] * (settings.expand_level != usual.expand_level)
    return shlex.join(words + ["--force"] * force)


def short_diff(change: Change) -> Iterator[str]:
    before, after = (None if data is None else as_text(canonical(data)) for data in (change.before, change.after))
    if before is not None and after is not None:
        old, new = before.split("\n"), after.split("\n")
        # Only the first difference is shown, and difflib is quadratic on long files.
        first = next(
            (i for i, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), min(len(old), len(new))
        )
        window = slice(max(first - 1, 0), first + 200)
        lines = (line for line in difflib.unified_diff(old[window], new[window], n=0, lineterm="") if line[:2] != "@@")
        yield f"from line {first + 1} (- on disk, + from the sources):"
        yield from (line[:160] for line in islice(lines, 2, 2 + _DIFF_LINES))
