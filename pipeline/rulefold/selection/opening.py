"""Where a project's rules are read from."""

from pathlib import Path
from typing import Literal

from rulefold.base.diagnostics import Position, failure
from rulefold.base.settings import Settings
from rulefold.files.outputs import as_last_built
from rulefold.model.agents import AGENTS
from rulefold.project.stamps import Stamp
from rulefold.selection.library import Library

Origin = Literal["sources", "build", "any"]


def open_library(settings: Settings, origin: Origin = "any") -> Library:
    """The first of: the registry, the sources (since a build may be stale), the build, the installed skills."""
    if origin == "any" and (registry := settings.registry).url:
        from rulefold.project.registry.current import current_rules

        rules, notice = current_rules(registry.url, registry.workspace, registry.timeout)
        if rules:
            return Library.of_pages(rules["pages"], notice)
    if origin == "sources" or (origin == "any" and Path(settings.skills).is_dir()):
        settings = as_last_built(settings)
        if not Stamp(settings).read():
            from rulefold.project.builds import compile_project

            if (build := compile_project(settings)).catalog.rules:  # a project may keep other skills there
                return Library(build.catalog, build.files.get, settings.out)
    installed = dict.fromkeys(agent.skill_folders[0] for agent in AGENTS.values() if origin == "any")
    folders = [Path(settings.out), *(base / folder for base in (Path(), *Path.cwd().parents) for folder in installed)]
    if library := next(filter(None, map(Library.in_folder, folders)), None):
        return library
    hint = "Name the sources with --skills, or a build with --out."
    raise failure("no-sources", Position(settings.skills), "no sources, build or installed skills were found", hint)
