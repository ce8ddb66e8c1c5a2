"""Hold a project's output folder against what its sources give. Nothing in the project is written."""

import shlex
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rulefold.base.diagnostics import Diagnostic, Position, Report, failure
from rulefold.base.settings import Settings
from rulefold.base.text import as_text, canonical, plural
from rulefold.files import outputs
from rulefold.files.last_build import as_last_built
from rulefold.files.writer import Change, Target
from rulefold.model.layout import FileMode
from rulefold.project.builds import compile_stamped, outcome_of
from rulefold.project.root import Workplace
from rulefold.project.stamps import Stamp

if TYPE_CHECKING:
    from rulefold.model.build import Build

_FILES_WITH_A_DIFF = 5
_COMPARED_LINES = 200  # difflib is quadratic on long files
_SHOWN_LINES = 12
_SHOWN_COLUMNS = 160
_MESSAGES: dict[outputs.OutputState, str] = {
    "missing": "this generated file is missing",
    "stale": "this generated file is not what its sources give",
    "edited": "this generated file was edited by hand",
    "leftover": "no source gives this file any more",
    "foreign": "this file differs from what the sources give, and the manifest does not own it",
}
_WRONG_MODE: dict[FileMode, str] = {
    "executable": "this file is not executable, but its source is",
    "plain": "this file is executable, but its source is not",
}


class Checked(NamedTuple):
    """How many files the sources give, and each way in which the output folder differs from them."""

    files: int
    problems: tuple[Diagnostic, ...]


def check_project(settings: Settings, workplace: Workplace) -> Checked:
    """Compare the output folder with the sources. The hints say how to repair it from where the user stands."""
    stamp = Stamp(as_last_built(settings))
    if outcome := stamp.read():
        return Checked(outcome.files, ())
    build = compile_stamped(stamp)
    stamp.write(outcome_of(build), build)
    return Checked(len(build.files), _problems(build, stamp.settings, workplace))


def current_build(settings: Settings, workplace: Workplace) -> "Build":
    """The build, provided that the output folder holds exactly it."""
    stamp = Stamp(as_last_built(settings))
    build = compile_stamped(stamp)
    if problems := _problems(build, stamp.settings, workplace):
        message = f"the build is missing or stale ({plural(len(problems), 'file')}, such as {problems[0].file})"
        raise failure("stale-build", Position(settings.out), message, problems[0].hint)
    return build


def _problems(build: "Build", settings: Settings, workplace: Workplace) -> tuple[Diagnostic, ...]:
    target = Target(Path(settings.out))
    differences = [found for found in outputs.compare(target, build) if found.change.fails_a_check]
    repair = _repair_command(settings, workplace, force=any(difference.state == "edited" for difference in differences))

    report = Report()
    for number, difference in enumerate(differences):
        message = _MESSAGES[difference.state]
        if difference.change.mode and not difference.change.alters_content:
            message = _WRONG_MODE[difference.change.mode]
        elif number < _FILES_WITH_A_DIFF:
            message += "".join(f"\n    {line}" for line in _short_diff(difference.change))
        hint = f"Move it away, then run `{repair}`." if difference.state == "foreign" else f"Run `{repair}`."
        report.error(f"{difference.state}-output", target.at(difference.change.path), message, hint)

    reported = {difference.change.path for difference in differences}
    for path in outputs.strays(target, build.files):
        if path not in reported:
            hint = "Delete or move it yourself: a build removes only its own files."
            report.error("leftover-output", target.at(path), "no build owns this, yet agents would follow it", hint)
    return report.diagnostics


def _repair_command(settings: Settings, workplace: Workplace, force: bool) -> str:
    """The `build` command for these settings, with a flag for each one that rulefold.toml does not give."""
    usual = workplace.settings()
    words = ["rulefold", "build"]
    if settings.skills != usual.skills:
        words += ["--skills", workplace.as_typed(settings.skills)]
    if settings.out != usual.out:
        words += ["--out", workplace.as_typed(settings.out)]
    if settings.expand_level != usual.expand_level:
        words += ["--expand", settings.expand_level.value]
    if force:
        words.append("--force")
    return shlex.join(words)


def _short_diff(change: Change) -> Iterator[str]:
    """The first lines in which a text file differs. A binary, new or deleted file has none."""
    import difflib

    if change.before is None or change.after is None:
        return
    before, after = as_text(canonical(change.before)), as_text(canonical(change.after))
    if before is None or after is None:
        return
    old, new = before.split("\n"), after.split("\n")
    first = 0
    while first < min(len(old), len(new)) and old[first] == new[first]:
        first += 1

    window = slice(max(first - 1, 0), first + _COMPARED_LINES)
    diff = difflib.unified_diff(old[window], new[window], n=0, lineterm="")
    changed_lines = (line for line in islice(diff, 2, None) if not line.startswith("@@"))  # 2 lines name the files
    yield f"from line {first + 1} (- on disk, + from the sources):"
    for line in islice(changed_lines, _SHOWN_LINES):
        yield line[:_SHOWN_COLUMNS]
