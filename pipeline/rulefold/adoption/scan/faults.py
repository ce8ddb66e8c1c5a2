"""What is wrong with a project's instruction files."""

import posixpath
from collections.abc import Sequence

from rulefold.adoption.scan.repeats import flag_repeated_text
from rulefold.adoption.stale.run import flag_stale_references
from rulefold.agents.explain.files import flag_mistakes
from rulefold.agents.loading import LoadedFile, loads
from rulefold.agents.nested import nested_files_to_open, unloaded_nested_files
from rulefold.agents.topics.files import read_topics
from rulefold.agents.topics.lists import files_with_lists, with_list
from rulefold.base.diagnostics import Report
from rulefold.base.formats import line_of
from rulefold.base.globs import matches_any
from rulefold.base.text import plural
from rulefold.files.project_files import ProjectFiles
from rulefold.files.sources import is_markdown
from rulefold.markdown.mentions import mentioned_files
from rulefold.model.agent import SHARED_ENTRY_FILE, Agent
from rulefold.model.agents import AGENTS
from rulefold.model.layout import ROUTER
from rulefold.model.topic import TOPIC_FOLDERS, Topic

_MOST_NAMES = 3


def flag_faults(project: ProjectFiles, agents: Sequence[str], report: Report) -> None:
    topics = _checked_topics(project, report)
    files = [topic.page for topic in topics]
    _flag_misnamed_entry_files(project, report)
    for agent in (AGENTS[name] for name in agents):
        loaded = loads(agent, project)
        with report.collecting():
            flag_mistakes(project, agent, report)
        flag_repeated_text(agent, loaded, project, report)
        _flag_unread_nested_files(agent, loaded, project, report)
        _flag_loose_skills(agent, project, report)
        _flag_imports_too_deep(agent, loaded, project, report)
        for load in loaded:
            if load.scope.when == "path" and not load.via:
                _flag_dead_globs(load.file, load.scope.globs, project, report)
        files += [load.file for load in loaded if load.text and not load.is_listing]
        files += unloaded_nested_files(loaded, project)

    real_paths = dict.fromkeys(filter(None, map(project.real, files)))
    flag_stale_references(project, [path for path in real_paths if _is_prose(path)], report)


def _checked_topics(project: ProjectFiles, report: Report) -> list[Topic]:
    topics = read_topics(project, report)
    with report.collecting():
        for path, listed in files_with_lists(topics, project).items():
            content = project.read(path) or b""
            if with_list(content, listed, path, project) != content:
                message = "the list of topics is not what their frontmatter says"
                report.warning("stale-sync", project.at(path), message, "Run `rulefold sync`.")
    for topic in topics:
        if topic.file.startswith(TOPIC_FOLDERS):  # the others are checked as their agent's rule files
            _flag_dead_globs(topic.file, topic.triggers.paths, project, report)
    return topics


def _flag_dead_globs(file: str, globs: Sequence[str], project: ProjectFiles, report: Report) -> None:
    if file in project.nested:
        return
    text = (project.read(file) or b"").decode(errors="replace")
    for glob in globs:
        if glob.endswith("/**/*") and glob.removesuffix("/**/*") in globs:
            continue  # it only says that the other may name a folder too
        # An agent may read a glob as if it began with `**/`. The message shows it as it was written.
        written = glob if glob in text else glob.removeprefix("**/")
        at = project.at(file, line_of(written, text))
        try:
            if not glob.startswith("!") and not matches_any([glob], project.paths):
                report.warning("dead-glob", at, f"`{written}` matches no file")
        except ValueError as error:
            report.warning("dead-glob", at, f"`{written}` cannot be used: {error}")


def _flag_misnamed_entry_files(project: ProjectFiles, report: Report) -> None:
    """Such as `claude.md`, which loads only where the file system ignores letter case, and `AGENT.md`."""
    names = {name for agent in AGENTS.values() for name in agent.entry_files}
    by_spelling = {name.lower(): name for name in names} | {"agent.md": SHARED_ENTRY_FILE}
    for path in project.paths:
        meant = by_spelling.get(path.lower())
        if meant and meant not in project.paths:
            report.warning("ignored-file", project.at(path), f"agents look for `{meant}`, and may skip this name")


def _flag_unread_nested_files(agent: Agent, loaded: list[LoadedFile], project: ProjectFiles, report: Report) -> None:
    """Nested files that the agent neither loads nor is told to open. Beside a file of its own, one is for others."""
    own_folders = {posixpath.dirname(load.file) for load in loaded}
    unread = [path for path in unloaded_nested_files(loaded, project) if posixpath.dirname(path) not in own_folders]
    if unread and not nested_files_to_open(loaded, project):
        message = f"{agent.title} does not load {_some_of(unread)} when it is started in the root"
        hint = f"Tell it in the entry file to read the nearest `{SHARED_ENTRY_FILE}` before it changes a folder."
        report.warning("ignored-file", project.at(unread[0]), message, hint)


def _flag_loose_skills(agent: Agent, project: ProjectFiles, report: Report) -> None:
    folder = agent.skill_folders[0]
    in_folder = [path for path in project.files_under(folder) if posixpath.dirname(path) == folder]
    loose = [path for path in in_folder if is_markdown(path) and not path.lower().endswith("/readme.md")]
    if loose:
        names = _some_of([posixpath.basename(path) for path in loose])
        hint = f"Give each a folder, as in {loose[0].rpartition('.')[0]}/{ROUTER}."
        report.warning("ignored-file", project.at(loose[0]), f"a skill without a folder is not loaded: {names}", hint)


def _flag_imports_too_deep(agent: Agent, loaded: list[LoadedFile], project: ProjectFiles, report: Report) -> None:
    if not agent.import_hops or agent.importing_files is not None:
        return
    real_paths = {project.real(load.file) for load in loaded}
    for load in loaded:
        for mention, path in mentioned_files(load.text, load.file):
            if load.via and project.real(path) not in real_paths and project.read(path):
                message = (
                    f"{agent.title} follows {plural(agent.import_hops, 'import')} in a row, and not `{mention.name}`"
                )
                report.warning("ignored-file", project.at(load.file, mention.line + 1), message)


def _some_of(paths: Sequence[str]) -> str:
    names = ", ".join(paths[:_MOST_NAMES])
    return names if len(paths) <= _MOST_NAMES else f"{names} and {len(paths) - _MOST_NAMES} more"


def _is_prose(path: str) -> bool:
    return is_markdown(path) or not posixpath.splitext(path)[1]
