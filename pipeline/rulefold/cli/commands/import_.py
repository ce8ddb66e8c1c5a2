import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rulefold.base.diagnostics import Position, Report, failure
from rulefold.base.settings import Settings
from rulefold.base.text import plural, slug
from rulefold.cli.options import with_settings
from rulefold.cli.output import finish, reporting, table
from rulefold.cli.paths import PATH

if TYPE_CHECKING:
    from rulefold.adoption.convert import Conversion


@click.command("import")
@click.argument("root", metavar="PROJECT", type=PATH)
@click.option("--to", "folder", required=True, type=PATH, metavar="SKILLS_DIR")
@click.option("--name", default="project", show_default=True, help="The name of the new skill.")
@click.option("--on-demand", is_flag=True, help="Let always-on rules arrive through the skill's index instead.")
@reporting()
@with_settings("tokenizer")
def command(settings: Settings, root: Path, folder: Path, name: str, on_demand: bool, output: str) -> None:
    """Turn a project's CLAUDE.md, AGENTS.md, Cursor rules and the like into a skill. No original is changed."""
    from rulefold.adoption.convert import convert
    from rulefold.adoption.originals import Finder
    from rulefold.agents.installed import installed_sources
    from rulefold.agents.loading import loads
    from rulefold.base.tokens import count_tokens
    from rulefold.files.project_files import ProjectFiles
    from rulefold.files.writer import create_files
    from rulefold.model.agents import AGENTS

    project, report = ProjectFiles.open(root), Report()
    originals = list(Finder(project, report).found.values())
    report.raise_errors()
    installed = installed_sources(project, settings.examples)
    made = convert(originals, installed, slug(name) or "project", on_demand)
    if not made.rules:
        raise failure("no-sources", Position(root.as_posix()), "no agent's instructions or rules were found here")
    after = _always_loaded(made, folder, settings)
    create_files(folder, made.files)

    texts = {
        name: [load.text for load in loads(agent, project) if load.scope.when == "start"]
        for name, agent in AGENTS.items()
    }
    before = {agent: sum(count_tokens(held, settings.tokenizer)) for agent, held in texts.items()}
    read = sum(bool(original.body.strip()) and not original.generated_from for original in originals)
    lines = [
        f"Imported {plural(read, 'file')} as {plural(made.rules, 'rule')} into {folder}; "
        f"{plural(made.merged, 'duplicate')} merged.\n",
        table(("always-loaded tokens", "before", "after"), ((agent, before[agent], after[agent]) for agent in AGENTS)),
        "\nAfter: once every agent is synced and you have deleted the originals.",
    ]
    if not on_demand and any(original.is_always_on and original.body.strip() for original in originals):
        lines.append("Always-on text stays always-on. To load it by need, drop `load: always`, or use --on-demand.")
    tokens = [{"agent": agent, "before": before[agent], "after": after[agent]} for agent in AGENTS]
    finish(output, report.diagnostics, "\n".join(lines), rules=made.rules, merged=made.merged, alwaysLoaded=tokens)


def _always_loaded(made: "Conversion", folder: Path, settings: Settings) -> dict[str, int]:
    """Building first also proves that what is about to be written builds."""
    from rulefold.agents.sync.record import Choices
    from rulefold.agents.sync.run import prepare
    from rulefold.compiler.compile import compile_skills
    from rulefold.files.project_files import ProjectFiles
    from rulefold.files.sources import group_skills
    from rulefold.model.agents import AGENTS

    build = compile_skills(group_skills(made.files, folder.name, folder.as_posix()), settings)
    with tempfile.TemporaryDirectory() as empty:
        costs = prepare(build, ProjectFiles(Path(empty)), Choices(tuple(AGENTS)), settings).costs
    return {cost.agent: cost.total for cost in costs}
