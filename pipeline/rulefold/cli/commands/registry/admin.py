"""Commands that open the database itself. Whoever can do that administers the registry."""

from collections.abc import Iterator
from contextlib import chdir, contextmanager
from typing import TYPE_CHECKING

import click

from rulefold.base.diagnostics import Position, failure
from rulefold.base.text import plural
from rulefold.cli.output import finish, needing_extra, reporting, table
from rulefold.cli.paths import workplace

if TYPE_CHECKING:
    from sqlalchemy import Engine

db_option = click.option(
    "--db", default="sqlite:///registry.db", envvar="RULEFOLD_DB", show_default=True, show_envvar=True, metavar="URL"
)
workspace_option = click.option("--workspace", required=True, metavar="NAME")


@contextmanager
def _database(url: str, must_exist: bool = True) -> Iterator["Engine"]:
    """Open what `--db` names, for as long as the block runs, and show its refusals as diagnostics.

    A registry belongs to no project, so the block runs where the user stands and not in a project's root. Otherwise a
    relative path anywhere in the URL would lead elsewhere, and SQLite would silently make a new, empty database there.
    """
    with needing_extra("registry"):
        from rulefold.servers.registry.database import open_database
        from rulefold.servers.registry.refusal import Refusal

    with chdir(workplace().working_folder):
        engine = open_database(url, must_exist)
        try:
            yield engine
        except Refusal as refusal:
            raise failure("refused", Position("arguments"), str(refusal)) from None
        finally:
            engine.dispose()


def _tell_if_new(engine: "Engine") -> None:
    """Someone who stands in the wrong folder has just made a second database."""
    from rulefold.servers.registry.administration import has_workspaces
    from rulefold.servers.registry.database import place_of

    if not has_workspaces(engine):
        click.echo(f"rulefold: the registry in {place_of(engine)} is new, and has no workspace yet", err=True)


@click.command("serve")
@db_option
@click.option("--port", type=click.IntRange(0, 65_535), default=8570, show_default=True)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. Unless it is loopback, put a TLS proxy in front.",
)
@reporting()
def serve(db: str, port: int, host: str, output: str) -> None:
    """Run the registry on SQLite, PostgreSQL or MariaDB. It migrates the database first."""

    def announce(url: str) -> None:
        finish(output, text=f"Serving at {url}; review proposals at {url}/review", url=url)

    with _database(db, must_exist=False) as engine:
        with needing_extra("registry"):
            from rulefold.servers.registry.serving import run_server

        _tell_if_new(engine)
        run_server(engine, host, port, announce)


token = click.Group("token", help="Create, list and revoke tokens.")


@token.command("create")
@db_option
@workspace_option
@click.option("--name", required=True, help="Who holds it. Decisions are logged under this name.")
@click.option("--role", required=True, type=click.Choice(["read", "propose", "approve"], case_sensitive=False))
@click.option("--agent", "is_agent", is_flag=True, help="The token is for an agent, and so can never approve.")
@reporting()
def create(db: str, workspace: str, name: str, role: str, is_agent: bool, output: str) -> None:
    """Print a new token. Only its hash is stored. The first token makes the workspace."""
    with _database(db, must_exist=False) as engine:
        from rulefold.servers.registry.administration import create_token

        _tell_if_new(engine)
        new_token = create_token(engine, workspace, name, role, is_agent)
    finish(output, text=new_token, token=new_token)


@token.command("list")
@db_option
@workspace_option
@reporting()
def list_(db: str, workspace: str, output: str) -> None:
    """List a workspace's tokens."""
    with _database(db) as engine:
        from rulefold.servers.registry.administration import list_tokens

        tokens = list_tokens(engine, workspace)
    rows = [(held["id"], held["name"], held["role"], str(held["agent"]), str(held["revoked"])) for held in tokens]
    finish(output, text=table(("id", "name", "role", "agent", "revoked"), rows), tokens=tokens)


@token.command("revoke")
@click.argument("which", metavar="ID-or-NAME")
@db_option
@workspace_option
@click.option("--reason", default="", metavar="TEXT")
@reporting()
def revoke(which: str, db: str, workspace: str, reason: str, output: str) -> None:
    """Revoke one token, or all of one name. It takes effect at once."""
    with _database(db) as engine:
        from rulefold.servers.registry.administration import revoke_tokens

        count = revoke_tokens(engine, workspace, which, reason)
    finish(output, text=f"Revoked {plural(count, 'token')}.", revoked=count)


@click.command("workspace")
@db_option
@workspace_option
@click.option(
    "--self-approval/--no-self-approval",
    "is_allowed",
    default=None,
    help="Whether a person may approve their own proposals. It is off at first. An agent never may.",
)
@click.option("--reason", default="", metavar="TEXT", help="Logged with the change.")
@reporting()
def workspace_(db: str, workspace: str, is_allowed: bool | None, reason: str, output: str) -> None:
    """Show or change how a workspace approves."""
    with _database(db) as engine:
        from rulefold.servers.registry.administration import self_approval

        is_allowed = self_approval(engine, workspace, is_allowed, reason)
    finish(output, text=f"Self-approval is {'on' if is_allowed else 'off'} in {workspace}.", selfApproval=is_allowed)


COMMANDS = (serve, token, workspace_)
