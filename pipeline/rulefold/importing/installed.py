"""The sources of skills that a sync installed, recovered from their handbooks."""

import posixpath
from pathlib import Path

from rulefold import layout
from rulefold.agents.known import AGENTS
from rulefold.agents.project import ProjectFiles
from rulefold.builds import compile_project
from rulefold.catalog import SkillRouting
from rulefold.compiler import Build, compile_skills
from rulefold.disk.outputs import as_last_built
from rulefold.formats import load_json
from rulefold.settings import Examples, Settings
from rulefold.sources import SkillFolder
from rulefold.split.folder import skill_files
from rulefold.split.handbook import split_handbook


def installed_sources(project: ProjectFiles, examples: Examples) -> dict[str, dict[str, bytes]]:
    """For each skill, its source files."""
    found: dict[str, dict[str, bytes]] = {}
    for folder in dict.fromkeys(folder for agent in AGENTS.values() for folder in agent.skill_folders):
        for skill in project.skills_in(folder):
            name, routing = posixpath.basename(skill), f"{skill}/{layout.ROUTING}"
            if name not in found and (data := project.read(routing)):
                handbook = f"{skill}/{load_json(data, SkillRouting, project.at(routing).file).handbook}"
                beside = {path.removeprefix(f"{skill}/") for path in project.files_under(skill)}
                split = split_handbook(project.text(handbook) or "", project.at(handbook), examples, beside)
                linked = {path: project.read(f"{skill}/{path}") or b"" for path in split.linked_files}
                found[name] = linked | skill_files(split)
    return found


def build_for(project: ProjectFiles, settings: Settings) -> Build | None:
    """From the sources where they are at hand; else from what is installed, if anything is."""
    if Path(settings.skills).is_dir():
        return compile_project(as_last_built(settings))
    folders = [SkillFolder(name, name, files) for name, files in installed_sources(project, settings.examples).items()]
    return compile_skills(folders, settings) if folders else None
