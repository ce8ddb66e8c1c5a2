"""The work of `split`: one handbook on disk becomes a skill folder."""

from dataclasses import replace
from pathlib import Path

from rulefold.adoption.beside import Beside
from rulefold.base.diagnostics import Position, Report, failure
from rulefold.base.settings import Settings
from rulefold.base.text import decode
from rulefold.compiler.parse.code_patterns import VIOLATED_BY, WHEN_CODE
from rulefold.compiler.split.folder import skill_files
from rulefold.compiler.split.handbook import Split, split_handbook
from rulefold.compiler.split.other_formats import format_of_name, format_of_text
from rulefold.compiler.split.shape import SplitLevel
from rulefold.files.sources import read_file
from rulefold.files.writer import create_files
from rulefold.markdown.conflicts import refuse_conflicts
from rulefold.model import layout


def split_into_folder(handbook: Path, folder: Path, settings: Settings, level: SplitLevel | None = None) -> Split:
    """Write a handbook's rules into `folder`, with the files that it links to. No file is overwritten."""
    at = Position(handbook.as_posix())
    text = _markdown_in(handbook, at)
    report = Report()
    refuse_conflicts(text, at, report)

    beside = Beside(handbook.parent)
    split = split_handbook(text, at, settings.examples, beside, level)
    report.extend(split.diagnostics)
    if not split.block_counts:
        report.error("no-sources", at, "the file holds no text")
    report.raise_errors()
    _warn_of_patterns(handbook, report)

    linked_files = {path: beside.read(path) for path in split.linked_files}
    create_files(folder, linked_files | skill_files(split))
    return replace(split, diagnostics=report.diagnostics)


def _warn_of_patterns(handbook: Path, report: Report) -> None:
    """A handbook from a build has every key of its rules but these two."""
    routing = handbook.with_name(layout.ROUTING)
    stored = read_file(routing) if routing.is_file() else b""
    if any(f'"{key}":'.encode() in stored for key in (WHEN_CODE, VIOLATED_BY)):
        message = f"the rules' `{WHEN_CODE}` and `{VIOLATED_BY}` are here and not in the handbook; copy them over"
        report.warning("lost-patterns", Position(routing.as_posix()), message)


def _markdown_in(handbook: Path, at: Position) -> str:
    """A handbook's text. One in another format is refused."""
    data = read_file(handbook)
    other = format_of_name(at.file)
    if other is None:
        text = decode(data, at.file)
        other = format_of_text(text)
        if other is None:
            return text
    raise failure("not-markdown", at, other.problem, other.way_to_convert(at.file))
