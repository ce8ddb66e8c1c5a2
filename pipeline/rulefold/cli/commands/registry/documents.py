"""Commands on single documents. A PATH starts with skills/, guides/ or notes/."""

from pathlib import Path
from typing import Any

import click

from rulefold.base.text import decode
from rulefold.cli.commands.registry.connecting import message_option, plain, with_client
from rulefold.cli.output import finish
from rulefold.cli.paths import PATH
from rulefold.files.sources import read_file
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
    finish(output, text=plain((document["text"] or "").replace("\r\n", "\n")).removesuffix("\n"), document=document)


@click.command("put")
@click.argument("path")
@click.argument("file", type=PATH)
@base_option
@message_option
@with_client
def put(client: Client, path: str, file: Path, base: int, message: str, output: str) -> None:
    """Write FILE as a note or guide, or propose it as a rule."""
    _written(client.put(path, decode(read_file(file), str(file)), base, message), output)


@click.command("delete")
@click.argument("path")
@base_option
@with_client
def delete(client: Client, path: str, base: int, output: str) -> None:
    """Delete a note or guide, or propose deleting a rule. Its history stays."""
    _written(client.call("DELETE", f"/docs/{path}", base=base), output)


@click.command("rollback")
@click.argument("path")
@click.option("--to", "version", type=click.IntRange(1), required=True, metavar="VERSION")
@base_option
@message_option
@with_client
def rollback(client: Client, path: str, version: int, base: int, message: str, output: str) -> None:
    """Bring an earlier version back as a new one. For a rule, that is a proposal."""
    _written(client.call("POST", f"/rollback/{path}", {"to": version, "base": base, "message": message}), output)


@click.command("history")
@click.argument("path")
@with_client
def history(client: Client, path: str, output: str) -> None:
    """List a document's versions."""
    found = client.call("GET", f"/history/{path}")
    lines = (
        f"{v['version']}  {v['created']}  {v['author']}  {v['message']}{' (deleted)' * v['deleted']}" for v in found
    )
    finish(output, text=plain("\n".join(lines)), versions=found)


@click.command("diff")
@click.argument("path")
@click.argument("old", type=click.IntRange(1))
@click.argument("new", type=click.IntRange(1), required=False)
@with_client
def diff(client: Client, path: str, old: int, new: int | None, output: str) -> None:
    """Show what changed in a document from version OLD to NEW, or to the latest."""
    text = client.call("GET", f"/diff/{path}", old=old, new=new)["diff"]
    finish(output, text=plain(text).rstrip(), diff=text)


@click.command("search")
@click.argument("words", nargs=-1)
@with_client
def search(client: Client, words: tuple[str, ...], output: str) -> None:
    """List the documents that hold all these words; without any, all documents."""
    found = client.call("GET", "/docs", q=" ".join(words))
    lines = (f"{item['path']} (version {item['version']})  {item['excerpt']}".rstrip() for item in found)
    finish(output, text=plain("\n".join(lines)), documents=found)


def _written(answer: dict[str, Any], output: str) -> None:
    if "proposal" in answer:
        text = f"Proposed as {answer['proposal']}{'' if answer['approvable'] else ', which does not build'}."
    else:
        text = f"{answer['path']} is at version {answer['version']}."
    finish(output, text=text, **answer)


COMMANDS = (get, put, delete, rollback, history, diff, search)
