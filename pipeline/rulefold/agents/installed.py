"""The sources of skills that a sync installed, recovered from their handbooks."""

import posixpath
from pathlib import Path

from rulefold.base.formats import load_json
from rulefold.base.settings import Examples, Settings
from rulefold.compiler.compile import compile_skills
from rulefold.compiler.split.folder import skill_files
from rulefold.compiler.split.handbook import split_handbook
from rulefold.files.outputs import as_last_built
from rulefold.files.project_files import ProjectFiles
from rulefold.files.sources import SkillFolder
from rulefold.model import layout
from rulefold.model.agents import AGENTS
from rulefold.model.build import Build
from rulefold.model.catalog import SkillRouting
from rulefold.project.builds import compile_project


def build_for(project: ProjectFiles, settings: Settings) -> Build | None:
    """The project's rules: from the sources where they are at hand, or else from what is installed, if anything is."""
    if Path(settings.skills).is_dir():
        return compile_project(as_last_built(settings))
    sources = installed_sources(project, settings.examples)
    if not sources:
        return None
    return compile_skills([SkillFolder(name, name, files) for name, files in sources.items()], settings)


def installed_sources(project: ProjectFiles, examples: Examples) -> dict[str, dict[str, bytes]]:
    """The source files of each compiled skill that is installed for some agent, by the skill's name."""
    folders = dict.fromkeys(folder for agent in AGENTS.values() for folder in agent.skill_folders)
    found: dict[str, dict[str, bytes]] = {}
    for folder in folders:
        for skill in project.skills_in(folder):
            name = posixpath.basename(skill)
            if name not in found and (sources := _recovered(skill, project, examples)) is not None:
                found[name] = sources
    return found


def _recovered(skill: str, project: ProjectFiles, examples: Examples) -> dict[str, bytes] | None:
    """One installed skill's sources. None when rulefold did not compile it."""
    routing_path = f"{skill}/{layout.ROUTING}"
    data = project.read(routing_path)
    if not data:
        return None
    routing = load_json(data, SkillRouting, project.at(routing_path).file)
    handbook = f"{skill}/{routing.handbook}"
    beside = {path.removeprefix(f"{skill}/") for path in project.files_under(skill)}
    split = split_handbook(project.text(handbook) or "", project.at(handbook), examples, beside)
    linked = {path: project.read(f"{skill}/{path}") or b"" for path in split.linked_files}
    return linked | skill_files(split)
