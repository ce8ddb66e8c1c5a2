"""Commands on single documents. A PATH is in the registry, under skills/, guides/ or notes/. A FILE is on disk."""

from pathlib import Path

import click

from rulefold.base.text import decode
from rulefold.cli.commands.registry.connecting import message_option, plain, with_client
from rulefold.cli.output import finish
from rulefold.cli.paths import PATH
from rulefold.files.sources import read_file
from rulefold.project.registry.answers import DocumentHistoryItem, DocumentMatch, WriteAnswer
from rulefold.project.registry.client import Client

base_option = click.option(
    "--base", type=click.IntRange(0), required=True, metavar="VERSION", help="The version that you read; 0 if new."
)


@click.command("get")
@click.argument("path")
@click.option("--version", type=click.IntRange(1), metavar="N")
@with_client
def get(client: Client, path: str, version: int | None, output: str) -> None:
    """Print a document. Its version goes to standard error."""
    document = client.document(path, version)
    if output == "text":
        click.echo(f"{path}, version {document['version']}", err=True)
    text = (document["text"] or "").replace("\r\n", "\n").removesuffix("\n")
    finish(output, text=plain(text), document=document)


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


@click.command("rollback")
@click.argument("path")
@click.option("--to", "version", type=click.IntRange(1), required=True, metavar="VERSION")
@base_option
@message_option
@with_client
def rollback(client: Client, path: str, version: int, base: int, message: str, output: str) -> None:
    """Bring an earlier version back as a new one. For a rule, that is a proposal."""
    _show_written(client.roll_back(path, version, base, message), output)


@click.command("history")
@click.argument("path")
@with_client
def history(client: Client, path: str, output: str) -> None:
    """List a document's versions."""
    versions = client.history(path)
    finish(output, text=plain("\n".join(map(_version_line, versions))), versions=versions)


@click.command("diff")
@click.argument("path")
@click.argument("old", type=click.IntRange(1))
@click.argument("new", type=click.IntRange(1), required=False)
@with_client
def diff(client: Client, path: str, old: int, new: int | None, output: str) -> None:
    """Show what changed in a document from version OLD to NEW, or to the latest."""
    text = client.diff(path, old, new)
    finish(output, text=plain(text).rstrip(), diff=text)


@click.command("search")
@click.argument("words", nargs=-1)
@with_client
def search(client: Client, words: tuple[str, ...], output: str) -> None:
    """List the documents that hold all these words; without any, all documents."""
    matches = client.search(" ".join(words))
    finish(output, text=plain("\n".join(map(_match_line, matches))), documents=matches)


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
