"""The skills that a sync installed in a project, split back into sources from their handbooks."""

import posixpath
from dataclasses import dataclass

from rulefold.agents.sync.record import load_record
from rulefold.base.diagnostics import Report
from rulefold.base.formats import load_json
from rulefold.base.settings import Examples, Settings
from rulefold.compiler.compile import compile_skills
from rulefold.compiler.split.folder import skill_files
from rulefold.compiler.split.handbook import split_handbook
from rulefold.compiler.split.rule_files import SplitRule
from rulefold.files.last_build import as_last_built
from rulefold.files.project_files import ProjectFiles
from rulefold.files.sources import SkillFolder
from rulefold.markdown.conflicts import refuse_conflicts
from rulefold.markdown.frontmatter import body_offset
from rulefold.model import layout
from rulefold.model.agents import AGENTS
from rulefold.model.build import Build
from rulefold.model.catalog import SkillRouting
from rulefold.project.builds import compile_project
from rulefold.project.sources import has_sources


@dataclass(frozen=True)
class RecoveredSkill:
    """The sources of one installed skill."""

    files: dict[str, bytes]
    """By path in the skill's folder."""
    rules: list[SplitRule]
    invocation: dict[str, bytes]
    """The files that say when agents offer the skill, which its handbook does not hold."""


def build_for(project: ProjectFiles, settings: Settings) -> Build | None:
    """The project's rules: from the sources where they are at hand, or else from what is installed, if anything is."""
    if has_sources(settings):
        return compile_project(as_last_built(settings))
    skills = recovered_skills(project, settings.examples, Report())
    if not skills:
        return None
    folders = [SkillFolder(name, name, skill.files | skill.invocation) for name, skill in skills.items()]
    return compile_skills(folders, settings)


def recovered_skills(project: ProjectFiles, examples: Examples, report: Report) -> dict[str, RecoveredSkill]:
    """Each compiled skill that is installed for some agent, by its name."""
    folders = dict.fromkeys(folder for agent in AGENTS.values() for folder in agent.skill_folders)
    found: dict[str, RecoveredSkill] = {}
    for folder in folders:
        for skill in project.skills_in(folder):
            name = posixpath.basename(skill)
            if name in found:
                continue
            if recovered := _recover(skill, project, examples, report):
                found[name] = recovered
    return found


def skills_of_packages(project: ProjectFiles) -> set[str]:
    """The names of the rulebooks that are installed in packages. Their native rule files stand at the root."""
    record = load_record(project)
    in_packages = tuple(f"{package}/" for package in record.packages)
    routings = [path for path in record.files if path.startswith(in_packages) and path.endswith(f"/{layout.ROUTING}")]
    return {path.split("/")[-2] for path in routings}


def _recover(skill: str, project: ProjectFiles, examples: Examples, report: Report) -> RecoveredSkill | None:
    """None when rulefold did not compile the skill in this folder."""
    routing_path = f"{skill}/{layout.ROUTING}"
    data = project.read(routing_path)
    if not data:
        return None
    routing = load_json(data, SkillRouting, project.at(routing_path).file)
    handbook = f"{skill}/{routing.handbook}"
    text = project.text(handbook) or ""
    refuse_conflicts(text, project.at(handbook), report)
    beside = {path.removeprefix(f"{skill}/") for path in project.files_under(skill)}
    split = split_handbook(text, project.at(handbook), examples, beside)
    linked_files = {path: project.read(f"{skill}/{path}") or b"" for path in split.linked_files}
    return RecoveredSkill(linked_files | skill_files(split), split.rules, _invocation_files(skill, project))


def _invocation_files(skill: str, project: ProjectFiles) -> dict[str, bytes]:
    """The frontmatter of an installed skill's SKILL.md, and the files in which single agents look for a policy."""
    router = project.text(f"{skill}/{layout.ROUTER}") or ""
    files = {layout.ROUTER: router[: body_offset(router)].encode()}
    for agent in AGENTS.values():
        if agent.skill_policy and (policy := project.read(f"{skill}/{agent.skill_policy.file}")):
            files[agent.skill_policy.file] = policy
    return files
