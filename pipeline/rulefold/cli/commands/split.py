"""`rulefold split`: turn one handbook into rule files."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rulefold.base.settings import Settings
from rulefold.base.text import one_line, plural, runs
from rulefold.cli.options import with_settings
from rulefold.cli.output import finish, reporting
from rulefold.cli.paths import PATH

if TYPE_CHECKING:
    from rulefold.compiler.split.handbook import Split
    from rulefold.compiler.split.shape import SplitLevel

_LEVELS: "dict[str, SplitLevel]" = {"1": 1, "2": 2, "3": 3, "4": 4, "5": 5, "6": 6, "list": "list"}
_PLACES = {"rule": "in rules", "section": "in sections", "matter": "outside the rules", "dropped": "dropped"}


@click.command("split")
@click.argument("file", type=PATH)
@click.option("--to", "folder", required=True, type=PATH, metavar="SKILL_DIR", help="The folder of the new skill.")
@click.option(
    "--level",
    type=click.Choice(list(_LEVELS)),
    help="What a rule is: a heading of this level, or a list item. [default: found from the text]",
)
@reporting()
@with_settings()
def command(settings: Settings, file: Path, folder: Path, level: str | None, output: str) -> None:
    """Turn one handbook into editable rule files. No file is overwritten."""
    from rulefold.adoption.splitting import split_into_folder

    split = split_into_folder(file, folder, settings, _LEVELS[level] if level else None)
    finish(
        output,
        split.diagnostics,
        "\n".join(_summary(split, file, folder)),
        level=split.level,
        rules=[rule.id for rule in split.rules],
        blocks=dict(split.block_counts),
        dropped=[{"line": line, "reason": reason, "text": one_line(text)} for line, reason, text in split.dropped],
        reviewCandidates=split.review_candidates,
    )


def _summary(split: "Split", file: Path, folder: Path) -> Iterator[str]:
    """The lines that tell the user where every block of the handbook went."""
    cut_at = "list items" if split.level == "list" else f"level {split.level} headings"
    yield f"Split {file} at {cut_at}: {plural(len(split.rules), 'rule')} in {folder}."

    counts = split.block_counts
    places = [f"{counts[kind]:,} {place}" for kind, place in _PLACES.items() if counts[kind]]
    yield f"{plural(counts.total(), 'block')}: {', '.join(places)}."

    lines_by_reason: dict[str, list[int]] = {}
    for dropped in split.dropped:
        lines_by_reason.setdefault(dropped.reason, []).append(dropped.line)
    for reason, lines in lines_by_reason.items():
        yield f"Dropped, {reason} ({len(lines)}): at line {_as_spans(lines)}"

    if split.review_candidates:
        yield f"{plural(len(split.review_candidates), 'rule')} link to others: see their `# reviewWith:` lines."


def _as_spans(numbers: list[int]) -> str:
    """Rising numbers, written as in "3-5, 9"."""
    spans = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs(numbers)]
    return ", ".join(spans)
