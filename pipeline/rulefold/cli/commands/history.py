"""`rulefold history`: the local archive of conversations."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click
from msgspec.structs import replace

from rulefold.base.text import plural, printable
from rulefold.cli.output import finish, reporting
from rulefold.cli.paths import PATH, path_from_root
from rulefold.cli.times import TIME
from rulefold.history.archive import archive_file, conversation_named, opened_archive
from rulefold.history.scope import ProjectScope

if TYPE_CHECKING:
    from rulefold.history.importing.outcome import ImportCounts
    from rulefold.history.search import HistoryPassage

_LISTED_FOLDERS = 3
_SKIPPED = {
    "torn": "last {} still being written",
    "damaged": "damaged {}",
    "huge": "{} past the size limit",
    "unknown": "{} of an unknown kind",
}


def _project(_context: click.Context, _option: click.Parameter, is_for_all: bool) -> str | None:
    return None if is_for_all else ProjectScope(".").name


_projects_option = click.option(
    "--all-projects",
    "project",
    is_flag=True,
    callback=_project,
    help="Every project in the archive, not just this one.",
)


@click.command("import")
@click.argument("path", required=False, type=PATH)
@click.option(
    "--was", "former", multiple=True, metavar="DIR", help="A folder in which this project once stood. Repeatable."
)
@reporting()
def import_(path: Path | None, former: tuple[str, ...], output: str) -> None:
    """Archive this project's transcripts, from the clients' usual folders or from PATH.

    The secrets that it recognises are left out.
    """
    from rulefold.history.importing.run import import_history

    folders = [os.path.abspath(path_from_root(folder)) if ":" not in folder else folder for folder in former]
    counts = import_history(ProjectScope(".", folders), str(path) if path else None)
    finish(
        output,
        counts.warnings,
        text=printable(_import_as_text(counts, path)),
        archive=archive_file(),
        transcripts=counts.transcripts,
        conversations=len(counts.conversations),
        turns=counts.turns,
        shortened=counts.shortened,
        forgotten=counts.forgotten,
        skipped=dict.fromkeys(_SKIPPED, 0) | dict(counts.skipped),
        otherProjects=counts.other_projects.total(),
    )


def _import_as_text(counts: "ImportCounts", path: Path | None) -> str:
    from rulefold.history.importing.files import usual_folders

    if not counts.found:
        return f"No transcripts were found in {path or ', '.join(usual_folders())}."
    lines = ["Nothing new."]
    if counts.conversations:
        added = f"{plural(counts.turns, 'turn')} of {plural(len(counts.conversations), 'conversation')}"
        lines = [f"Added {added} to {archive_file()}."]
    if counts.skipped:
        parts = [f"{n:,} {_SKIPPED[why].format('line' if n == 1 else 'lines')}" for why, n in counts.skipped.items()]
        lines.append(f"Skipped {', '.join(parts)}.")
    if counts.shortened:
        lines.append(f"Kept only the start of {plural(counts.shortened, 'very long turn')}.")
    if counts.forgotten:
        lines.append(f"Left out {plural(counts.forgotten, 'turn')} that you had forgotten.")
    if counts.not_transcripts:
        lines.append(f"Left out {plural(counts.not_transcripts, 'file')} of no known format.")
    if others := counts.other_projects:
        lines.append(f"Left out {plural(others.total(), 'transcript')} of other projects.")
        gone = [folder for folder, _count in others.most_common() if folder and not os.path.isdir(folder)]
        if gone:
            lines.append(f"Some ran in folders that are gone, such as {', '.join(gone[:_LISTED_FOLDERS])}.")
            lines.append("If one of them was this project, name it with --was.")
    return "\n".join(lines)


@click.command("search", context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("words", nargs=-1, required=True, metavar="TEXT")
@click.option(
    "--limit", type=click.IntRange(1, 1000), default=10, show_default=True, metavar="N", help="The most hits to show."
)
@click.option("--around", type=click.IntRange(0), metavar="N", help="Show each hit whole, with N turns on each side.")
@click.option("--agent", metavar="NAME", help="Only the conversations with this agent.")
@click.option("--since", type=TIME, default=0, help="Only what was said from this date on.")
@_projects_option
@click.help_option("--help")  # without -h, which a query such as `du -sh` would set off
@reporting()
def search_(
    words: tuple[str, ...],
    limit: int,
    around: int | None,
    agent: str | None,
    since: int,
    project: str | None,
    output: str,
) -> None:
    """Find passages that hold the words of TEXT, the best first. No character in it has a special meaning."""
    from rulefold.history.browsing import heading, passages_around, quoted
    from rulefold.history.search import SearchFilter, search

    with opened_archive() as archive:
        hits, is_partial = search(archive, " ".join(words), SearchFilter(project, _usual_name(agent), since), limit)
        if around is not None:
            hits = [replace(hit, around=tuple(passages_around(archive, project, hit.id, around))) for hit in hits]

    parts = ["No passage has all of these words. These have most of them."] if is_partial else []
    for hit in hits:
        parts.append("\n".join([heading(hit, with_project=project is None), *map(quoted, hit.around or [hit])]))
    finish(output, text="\n\n".join(parts) or "Nothing was found.", hits=hits, partial=is_partial)


def _usual_name(agent: str | None) -> str | None:
    if agent is None:
        return None
    from rulefold.cli.options import agent_names

    names = agent_names([agent])
    return names[0] if len(names) == 1 else None


@click.command("show")
@click.argument("which", metavar="PASSAGE|CONVERSATION")
@click.option("--around", type=click.IntRange(0), default=3, show_default=True, metavar="N", help="Turns on each side.")
@_projects_option
@reporting()
def show_(which: str, around: int, project: str | None, output: str) -> None:
    """Show the turns around a passage, given by its number, or a whole conversation, given by its id."""
    from rulefold.history.browsing import heading, passages_around, quoted, whole_conversation

    passages: list[HistoryPassage]
    number = which.removeprefix("#")
    with opened_archive() as archive:
        if number.isdecimal() and len(number) < 8:  # the first part of an id may be eight digits
            passages = passages_around(archive, project, int(number), around)
        else:
            passages = whole_conversation(archive, conversation_named(archive, project, which))
    lines = [heading(first, with_project=project is None) for first in passages[:1]] + list(map(quoted, passages))
    finish(output, text="\n".join(lines), passages=passages)


@click.command("list")
@_projects_option
@reporting()
def list_(project: str | None, output: str) -> None:
    """List the archived conversations, the latest first."""
    from rulefold.history.browsing import summaries

    with opened_archive() as archive:
        found = summaries(archive, project)
    lines = []
    for one in found:
        place = [one.project] if project is None else []
        lines.append("  ".join([one.conversation, one.end, one.agent, *place, plural(one.turns, "turn"), one.opening]))
    finish(output, text=printable("\n".join(lines)) or "There are none.", conversations=found)


@click.command("forget")
@click.argument("names", nargs=-1, metavar="[CONVERSATION]...")
@click.option("--since", type=TIME, help="What was said from this date on, up to now.")
@click.option("--before", type=TIME, help="What was said before this date.")
@click.option("--all", "everything", is_flag=True, help="All that was said up to now.")
@_projects_option
@reporting()
def forget_(
    names: tuple[str, ...], since: int | None, before: int | None, everything: bool, project: str | None, output: str
) -> None:
    """Remove conversations, a period or everything. No later import brings them back."""
    from rulefold.history.forgetting import forget_conversations, forget_period

    has_a_period = since is not None or before is not None
    if [bool(names), has_a_period, everything].count(True) != 1:
        raise click.UsageError("Give the ids of conversations, or a period with --since and --before, or --all.")
    if since is not None and before is not None and since >= before:
        raise click.UsageError("--since must be earlier than --before.")

    with opened_archive(create=not names) as archive:
        if names:
            counts = forget_conversations(archive, project, list(names))
        else:
            counts = forget_period(archive, project, since or 0, before)

    lines = [f"Forgot {plural(counts.turns, 'turn')}, and with them {plural(counts.conversations, 'conversation')}."]
    if everything and counts.conversations_elsewhere:
        others = plural(counts.conversations_elsewhere, "conversation")
        lines.append(f"The archive still has {others} of other projects; --all-projects removes those too.")
    lines.append("The clients' own transcripts were not touched.")
    finish(output, text="\n".join(lines), turns=counts.turns, conversations=counts.conversations)


command = click.Group(
    "history",
    [import_, search_, show_, list_, forget_],
    help="A private archive of your conversations with agents, on this machine.",
)
