from pathlib import Path
from typing import TYPE_CHECKING

import click

from rulefold.base.diagnostics import Position, RulefoldError, failure
from rulefold.base.settings import Settings
from rulefold.base.text import plural
from rulefold.cli.options import with_settings
from rulefold.cli.output import finish, reporting
from rulefold.cli.paths import PATH

if TYPE_CHECKING:
    from rulefold.reports.audit.trees import Tree


@click.command("audit")
@click.argument("old")
@click.argument("new", required=False, type=PATH)
@click.option("--accept", "ids", multiple=True, metavar="ID", help="Record this finding as intended, or `all`.")
@click.option("--reason", metavar="TEXT", help="Why the accepted change is right.")
@click.option("--accepted", metavar="FILE", help="The file of accepted changes. [default: audit-accepted.toml]")
@click.option("--strict", is_flag=True, help="Fail on passages that were rewritten too freely to compare.")
@reporting()
@with_settings("skills")
def command(
    settings: Settings,
    old: str,
    new: Path | None,
    ids: tuple[str, ...],
    reason: str | None,
    accepted: str | None,
    strict: bool,
    output: str,
) -> None:
    """Report what a rewrite or summary lost.

    OLD and NEW are two files or two folders. OLD may also be a git revision, or REV:PATH; NEW is then
    the sources by default.
    """
    from rulefold.reports.audit.accepted import accept, load_accepted
    from rulefold.reports.audit.trees import audit_trees

    if bool(ids) != bool(reason and reason.strip()):
        raise click.UsageError("--accept and --reason go together.")
    findings = audit_trees(*_trees(old, new or Path(old.partition(":")[2] or settings.skills)), settings)
    file = Path(accepted or settings.audit.accepted)
    reasons = load_accepted(file)
    if unknown := {*ids} - {"all", *(found.id for found in findings)}:
        raise failure("unknown-finding", Position(str(file)), f"no finding has the id `{min(unknown)}`")
    if chosen := {f.id: f for f in findings if f.id not in reasons and {f.id, "all"} & {*ids}}:
        accept(file, chosen.values(), reason or "")

    standing = [found for found in findings if found.id not in reasons and found.id not in chosen]
    waved = [found for found in findings if found.id in reasons or found.id in chosen]
    losses, rewritten = [f for f in standing if f.is_loss], [f for f in standing if not f.is_loss]
    text = f"{plural(len(losses), 'finding')}, {plural(len(rewritten), 'passage')} to read, {len(waved)} accepted."
    text += " Accept an intended change with --accept ID --reason TEXT." * bool(standing)
    finish(output, [f.diagnostic(strict) for f in standing], text, findings=losses, rewritten=rewritten, accepted=waved)


def _trees(old: str, new: Path) -> tuple["Tree", "Tree"]:
    from rulefold.files.git import tree_at
    from rulefold.files.sources import read_file, read_tree
    from rulefold.reports.audit.trees import Tree

    def on_disk(path: Path) -> Tree:
        return Tree(path.as_posix(), read_tree(path) if path.is_dir() else {"": read_file(path)})

    after = on_disk(new)
    if Path(old).exists():
        before = on_disk(Path(old))
    else:
        revision, _, path = old.partition(":")
        location = f"{revision}:{path or new.as_posix()}"
        try:
            before = Tree(location, tree_at(revision, Path(path or new)))
        except RulefoldError as error:
            cause = error.diagnostics[0]
            raise failure(cause.code, Position(old), f"this is no file or folder, and {cause.message}") from None
        if not before.files:
            raise failure("no-sources", Position(location), "the revision holds no such file or folder")
    return before, after
