"""A project's build: made from its sources, and held against its output folder."""

import difflib
import pickle
import shlex
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from rulefold import cache
from rulefold.compiler import Build, compile_skills
from rulefold.diagnostics import Diagnostic, Position, Report, failure
from rulefold.disk import outputs
from rulefold.disk.writer import Change, Target
from rulefold.manifest import layer_sizes
from rulefold.settings import Settings, load_settings
from rulefold.stamps import Outcome, Stamp
from rulefold.sync.counts import count_ahead
from rulefold.text import as_text, canonical, plural

_CACHED_RULES = 3_000  # past this, the copy would cost more memory and disk than it saves time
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
    return _compiled(Stamp(settings))


def build_project(stamp: Stamp, force: bool = False) -> tuple[Outcome, list[Change]]:
    build = _compiled(stamp)
    changes = outputs.update(Target(Path(stamp.settings.out)), build.files, force)
    stamp.write(outcome := outcome_of(build), build.files)
    return outcome, changes


def outcome_of(build: Build) -> Outcome:
    layers = layer_sizes(build.manifest, build.catalog)
    return Outcome(len(build.catalog.rules), len(build.skills), len(build.files), layers, build.diagnostics)


def _compiled(stamp: Stamp) -> Build:
    """The next command on the same sources need not compile them again."""
    entry = cache.Entry("build", stamp.settings.skills)
    if data := entry.read(stamp.key):
        cached: Build = pickle.loads(data)  # written below, into the user's own folder
        return cached
    build = compile_skills(stamp.sources, stamp.settings)
    if len(build.catalog.rules) <= _CACHED_RULES:
        entry.write(stamp.key, pickle.dumps(build))
        count_ahead(build, stamp.settings)
    return build


def check_project(settings: Settings) -> tuple[Build, tuple[Diagnostic, ...]]:
    """The build that the sources give, and each way in which the output folder differs from it."""
    settings = outputs.as_last_built(settings)
    stamp = Stamp(settings)
    build = _compiled(stamp)
    stamp.write(outcome_of(build), build.files)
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
