"""Commands on single documents. A PATH is in the registry, under skills/, guides/ or notes/. A FILE is on disk."""

import re
import sys
from pathlib import Path

import click

from rulefold.base.diagnostics import Position, failure
from rulefold.base.text import as_text, canonical, decode, printable
from rulefold.cli.commands.registry.connecting import message_option, with_client
from rulefold.cli.output import finish
from rulefold.cli.paths import PATH
from rulefold.files.sources import read_file
from rulefold.project.registry.answers import DocumentHistoryItem, DocumentMatch, WriteAnswer
from rulefold.project.registry.client import Client, bytes_of

base_option = click.option(
    "--base",
    type=click.IntRange(0),
    required=True,
    metavar="VERSION",
    help="The document's version that you started from; 0 for a new one.",
)


@click.command("get")
@click.argument("path")
@click.option("--version", type=click.IntRange(1), metavar="N")
@with_client
def get(client: Client, path: str, version: int | None, output: str) -> None:
    """Print a document. A file or a pipe gets its exact bytes. Its version goes to standard error."""
    document = client.document(path, version)
    if output != "text":
        finish(output, document=document)
        return
    content = bytes_of(document)
    if content is None:
        raise failure(
            "not-found", Position(path), "this server sends no binary file", "Pull it, or upgrade the server."
        )
    click.echo(f"{printable(path)}, version {document['version']}", err=True)
    _show_exactly(content)


@click.command("put")
@click.argument("path")
@click.argument("file", type=PATH)
@base_option
@message_option
@with_client
def put(client: Client, path: str, file: Path, base: int, message: str, output: str) -> None:
    """Write FILE as a note or guide, or propose it as a rule."""
    text = decode(read_file(file), str(file))
    _show_written(client.put(path, text, base, message), output)


@click.command("delete")
@click.argument("path")
@base_option
@with_client
def delete(client: Client, path: str, base: int, output: str) -> None:
    """Delete a note or guide, or propose deleting a rule. Its history stays."""
    _show_written(client.delete(path, base), output)


def _no_proposal(_context: click.Context, _parameter: click.Parameter, path: str) -> str:
    if re.fullmatch(r"(?i)P-?[0-9]+", path):
        raise click.UsageError(f"To roll a whole proposal back, run `rulefold registry revert {path} --reason TEXT`.")
    return path


@click.command("rollback")
@click.argument("path", callback=_no_proposal)
@click.option("--to", "version", type=click.IntRange(1), required=True, metavar="VERSION")
@base_option
@message_option
@with_client
def rollback(client: Client, path: str, version: int, base: int, message: str, output: str) -> None:
    """Bring an earlier version back as a new one. For a rule, that is a proposal. See also `revert`."""
    _show_written(client.roll_back(path, version, base, message), output)


@click.command("history")
@click.argument("path")
@with_client
def history(client: Client, path: str, output: str) -> None:
    """List a document's versions."""
    versions = client.history(path)
    finish(output, text=printable("\n".join(map(_version_line, versions))), versions=versions)


@click.command("diff")
@click.argument("path")
@click.argument("old", type=click.IntRange(1))
@click.argument("new", type=click.IntRange(1), required=False)
@with_client
def diff(client: Client, path: str, old: int, new: int | None, output: str) -> None:
    """Show what changed in a document from version OLD to NEW, or to the latest."""
    text = client.diff(path, old, new)
    if output == "text":
        _show_exactly(text.encode())
    else:
        finish(output, diff=text)


@click.command("search")
@click.argument("words", nargs=-1)
@with_client
def search(client: Client, words: tuple[str, ...], output: str) -> None:
    """List the documents that hold all these words; without any, all documents."""
    matches = client.search(" ".join(words))
    finish(output, text=printable("\n".join(map(_match_line, matches))), documents=matches)


def _show_exactly(content: bytes) -> None:
    """A terminal is spared what would steer it. Anything else gets the bytes as they are."""
    if not sys.stdout.isatty():
        click.echo(content, nl=False)
    elif (text := as_text(canonical(content))) is not None:
        click.echo(printable(text).removesuffix("\n"))
    else:
        click.echo("This is not text. Send it to a file.", err=True)


def _show_written(answer: WriteAnswer, output: str) -> None:
    if "proposal" not in answer:
        text = f"{answer['path']} is at version {answer['version']}."
    elif answer["approvable"]:
        text = f"Proposed as {answer['proposal']}."
    else:
        text = f"Proposed as {answer['proposal']}, which does not build."
    finish(output, text=text, **answer)


def _version_line(item: DocumentHistoryItem) -> str:
    line = f"{item['version']}  {item['created']}  {item['author']}  {item['message']}"
    return f"{line} (deleted)" if item["deleted"] else line


def _match_line(match: DocumentMatch) -> str:
    return f"{match['path']} (version {match['version']})  {match['excerpt']}".rstrip()


COMMANDS = (get, put, delete, rollback, history, diff, search)
