from collections import Counter
from pathlib import Path

import click

from rulefold.base.diagnostics import Position, Report
from rulefold.base.settings import Settings
from rulefold.base.text import decode, one_line, plural, runs
from rulefold.cli.options import with_settings
from rulefold.cli.output import finish, reporting
from rulefold.cli.paths import PATH

_PLACES = {"rule": "in rules", "section": "in sections", "matter": "outside the rules", "dropped": "dropped"}


@click.command("split")
@click.argument("file", type=PATH)
@click.option("--to", "folder", required=True, type=PATH, metavar="SKILL_DIR")
@click.option(
    "--level",
    type=click.Choice([*"123456", "list"]),
    help="What a rule is: a heading of this level, or a list item. [default: found from the text]",
)
@reporting()
@with_settings()
def command(settings: Settings, file: Path, folder: Path, level: str | None, output: str) -> None:
    """Turn one handbook into editable rule files. No file is overwritten."""
    from rulefold.compiler.split.folder import Beside, skill_files
    from rulefold.compiler.split.handbook import split_handbook
    from rulefold.compiler.split.shape import SplitLevel
    from rulefold.files.sources import read_file
    from rulefold.files.writer import create_files
    from rulefold.model.layout import rule_id_of

    beside, at = Beside(file.parent), Position(file.as_posix())
    chosen: SplitLevel | None = None if level is None else int(level) if level.isdigit() else "list"
    split = split_handbook(decode(read_file(file), at.file), at, settings.examples, beside, chosen)
    report = Report()
    report.extend(split.diagnostics)
    if not split.block_counts:
        report.error("no-sources", at, "the file holds no text")
    report.raise_errors()
    create_files(folder, {path: beside.read(path) for path in split.linked_files} | skill_files(split))

    shape = "list items" if split.level == "list" else f"level {split.level} headings"
    places = ", ".join(
        f"{split.block_counts[kind]:,} {name}" for kind, name in _PLACES.items() if split.block_counts[kind]
    )
    lines = [
        f"Split {file} at {shape}: {plural(len(split.rule_paths), 'rule')} in {folder}.",
        f"{plural(sum(split.block_counts.values()), 'block')}: {places}.",
    ]
    for reason, count in Counter(reason for _, reason, _ in split.dropped).items():
        numbers = [where.line for where, why, _ in split.dropped if why == reason]
        spans = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs(numbers))
        lines.append(f"Dropped, {reason} ({count}): at line {spans}")
    if split.review_candidates:
        lines.append(f"{plural(len(split.review_candidates), 'rule')} link to others: see their `# reviewWith:` lines.")
    finish(
        output,
        report.diagnostics,
        "\n".join(lines),
        level=split.level,
        rules=[rule_id_of(path) for path in split.rule_paths],
        blocks=dict(split.block_counts),
        dropped=[{"line": where.line, "reason": why, "text": one_line(text)} for where, why, text in split.dropped],
        reviewCandidates=split.review_candidates,
    )
