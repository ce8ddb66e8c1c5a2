import click

from rulefold.model.agents import HOOKED_AGENTS


@click.command("hook")
@click.option("--agent", required=True, metavar="NAME", help=", ".join(HOOKED_AGENTS))
def command(agent: str) -> None:
    """Answer one hook event, read from standard input. `sync --hooks` installs this."""
    from rulefold.hooks.main import run

    run(agent)
