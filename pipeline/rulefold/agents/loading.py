"""Every file that one agent loads from a project: when, and what of it is sent."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from rulefold.agents.known import Agent, listing
from rulefold.agents.mentions import mentioned_files
from rulefold.agents.native import FORMATS, GENERATED, Format, Scope
from rulefold.agents.project import ProjectFiles
from rulefold.diagnostics import RulefoldError
from rulefold.parse.frontmatter import split_frontmatter, text_field
from rulefold.parse.metadata import is_valid_header
from rulefold.sources import is_markdown

_OVERRIDE = "AGENTS.override.md"
_CONTEXT_FILE_NAMES = re.compile(r'"fileName"\s*:\s*(\[[^]]*\]|"[^"]*")')


@dataclass(frozen=True)
class Load:
    file: str
    scope: Scope
    text: str
    via: str = ""
    """The file that imports it."""
    is_listing: bool = False
    """Only the skill's name and description are sent."""


def loads(agent: Agent, project: ProjectFiles, at_start_only: bool = False) -> list[Load]:
    """`at_start_only` leaves out what cannot load at start, and is costly to read."""
    found = [*entry_loads(agent, project), *_rule_loads(agent, project, at_start_only)]
    found += () if at_start_only else _nested_loads(agent, project)
    return [*_with_imports(agent, project, found), *_skill_listings(agent, project)]


def entry_loads(agent: Agent, project: ProjectFiles) -> Iterator[Load]:
    for path in entry_files(agent, project):
        if (text := project.text(path)) is not None:
            yield Load(path, Scope("start"), text)
    if agent.name == "codex" and project.read(_OVERRIDE) and project.read("AGENTS.md"):
        yield Load("AGENTS.md", Scope("never", mistake=f"{_OVERRIDE} replaces this file"), "")


def entry_files(agent: Agent, project: ProjectFiles) -> tuple[str, ...]:
    """Those that it would read, if they were there."""
    if agent.name == "claude" and all(project.read(path) is None for path in agent.entry_files):
        return (*agent.entry_files, "AGENTS.md")
    if agent.name == "codex" and project.read(_OVERRIDE):
        return (_OVERRIDE,)
    if agent.name == "gemini" and (names := _CONTEXT_FILE_NAMES.search(project.text(agent.hooks_file) or "")):
        return tuple(dict.fromkeys([*re.findall(r'"([^"]+)"', names[1]), *agent.entry_files]))
    return agent.entry_files


def at_start(agent: Agent, project: ProjectFiles) -> list[Load]:
    """Entry files and what they import: all that is needed to know who reads a block."""
    found = _with_imports(agent, project, list(entry_loads(agent, project)))
    return [load for load in found if load.scope.when == "start"]


def _with_imports(agent: Agent, project: ProjectFiles, found: list[Load]) -> list[Load]:
    """Imports defeat scoping: what a rule imports, and a rule that is imported, load at start."""
    by_file = {load.file: load for load in found}
    if agent.name == "claude":  # it sends a linked file once
        by_file = {project.real(load.file) or load.file: load for load in reversed(found)}
        by_file = dict(reversed(by_file.items()))

    def follows(load: Load) -> bool:
        is_entry = load.file in agent.entry_files[:-1]
        return load.scope.when != "never" and (agent.name != "copilot" or is_entry)

    waiting = list(filter(follows, by_file.values()))
    for _ in range(agent.import_hops):
        importers, waiting = waiting, []
        for importer in importers:
            is_nested = posixpath.basename(importer.file) in agent.nested_files and importer.scope.when == "path"
            for _, path in mentioned_files(importer.text, importer.file):
                known = by_file.get(path) or by_file.get(project.real(path) or "")
                if (not known or known.scope.when != "start") and (data := project.read(path)) is not None:
                    mistake = f"{importer.file} imports this file, so it loads at start whatever its scope"
                    is_mistake = not is_nested and (known or (importer.scope.when == "path" and not importer.via))
                    scope = importer.scope if is_nested else Scope("start", mistake=mistake if is_mistake else "")
                    by_file[path] = Load(path, scope, data.decode(errors="replace"), via=importer.file)
                    waiting.append(by_file[path])
    return list(by_file.values())


def _rule_loads(agent: Agent, project: ProjectFiles, at_start_only: bool) -> Iterator[Load]:
    for name in agent.rule_formats:
        form = FORMATS[name]
        for path in filter(is_markdown, project.files_under(form.folder)):
            if at_start_only and is_generated_rule(path, project):
                continue
            load = _rule_load(form, path, project)
            if name == agent.rule_formats[0]:
                yield load
            elif load.scope.when != "never":  # another agent's file, whose mistakes are told there
                yield replace(load, scope=load.scope._replace(mistake=""))


def is_generated_rule(path: str, project: ProjectFiles) -> bool:
    return "--" in path and bool(GENERATED.search(project.pending.get(path) or project.read(path) or b""))


def _rule_load(form: Format, path: str, project: ProjectFiles) -> Load:
    if not path.endswith(form.suffix):
        return Load(path, Scope("never", mistake=f"only `{form.suffix}` files are read here"), "")
    if not form.has_subfolders and posixpath.dirname(path) != form.folder:
        return Load(path, Scope("never", mistake="subfolders are not read here"), "")
    try:
        text = project.text(path) or ""
        fields, body, _ = split_frontmatter(text, project.at(path))
        return Load(path, form.scope(fields, text), body)
    except RulefoldError as error:
        return Load(path, Scope("never", mistake=error.diagnostics[0].message), "")


def _nested_loads(agent: Agent, project: ProjectFiles) -> Iterator[Load]:
    for path in project.nested if agent.nested_files else ():
        folder, name = posixpath.split(path)
        if name in agent.nested_files and (data := project.read(path)) is not None:
            yield Load(path, Scope("path", (subtree(folder),)), data.decode(errors="replace"))


def subtree(folder: str) -> str:
    return re.sub(r"[\[\]{}*?!\\]", r"\\\g<0>", folder).replace(",", "?") + "/**/*"


def _skill_listings(agent: Agent, project: ProjectFiles) -> Iterator[Load]:
    seen = set()
    for skill in (skill for folder in agent.skill_folders for skill in project.skills_in(folder)):
        path, name = f"{skill}/SKILL.md", posixpath.basename(skill)
        if project.real(path) in seen or (agent.name == "gemini" and name in seen):
            continue
        seen |= {project.real(path), name}
        try:
            text = project.text(path) or ""
            description = text_field(split_frontmatter(text, project.at(path))[0], "description")
        except RulefoldError as error:
            yield Load(path, Scope("never", mistake=error.diagnostics[0].message), "")
            continue
        mistake = (
            "agents may drop this skill: it needs valid frontmatter first, with its folder's name and a description"
        )
        text_sent = listing(agent, name, description, skill)
        yield Load(
            path, Scope("start", mistake="" if is_valid_header(text, name) else mistake), text_sent, is_listing=True
        )
