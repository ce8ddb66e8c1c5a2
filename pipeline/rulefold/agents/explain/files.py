"""Explain the files that are on disk, hand-written ones included."""

import os
import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rulefold.agents.explain.explanation import Arrival, Explanation
from rulefold.agents.loading import LoadedFile, chain_sizes, loads, nested_entry_files
from rulefold.base.diagnostics import Report
from rulefold.base.globs import matches
from rulefold.base.settings import Tokenizer
from rulefold.base.tokens import count_tokens
from rulefold.files.marked_blocks import find_block
from rulefold.files.project_files import ProjectFiles
from rulefold.files.sources import read_file
from rulefold.model.agent import SHARED_ENTRY_FILE, Agent


class _Uncounted(NamedTuple):
    file: str
    when: Arrival
    text: str
    why: str


def explain_files(project: ProjectFiles, agent: Agent, path: str | None, tokenizer: Tokenizer) -> list[Explanation]:
    """What the agent loads at start and, given a path, for that path."""
    found = [*_user_files(agent), *_project_files(project, agent, path)]
    if path:
        found += _unread_entry_files(project, agent, path)
    counts = count_tokens([one.text for one in found], tokenizer)
    return [
        Explanation(agent.name, one.file, one.when, one.file, tokens, one.why, counted=one.when != "never")
        for one, tokens in zip(found, counts, strict=True)
    ]


def flag_mistakes(project: ProjectFiles, agent: Agent, report: Report) -> None:
    """Report files that the agent ignores, cuts, or always loads against their author's intent."""
    found = loads(agent, project)
    for load in found:
        if load.scope.mistake:
            code = "always-loaded" if _is_whole_at_start(load) else "ignored-file"
            report.warning(code, project.at(load.file), load.scope.mistake)
        if agent.file_bytes and len(load.text.encode()) > agent.file_bytes:
            message = f"{agent.name} cuts a file at {agent.file_bytes:,} bytes"
            report.warning("over-limit", project.at(load.file), message)

    at = project.at(SHARED_ENTRY_FILE)
    is_hand_written = bool(find_block(project.read(SHARED_ENTRY_FILE) or b"", at).without_block())
    has_own_entry_file = any(project.read(path) for path in agent.entry_files)
    is_read = project.real(SHARED_ENTRY_FILE) in {project.real(load.file) for load in found}
    if is_hand_written and has_own_entry_file and not is_read:
        hint = f"If it should, import it with a line `@{SHARED_ENTRY_FILE}`."
        report.note("ignored-file", at, f"{agent.name} does not read this file", hint)

    if agent.entry_bytes:
        root_bytes = sum(len(load.text.encode()) for load in found if _is_whole_at_start(load))
        for path, size in chain_sizes(agent, project, root_bytes).items():
            if size > agent.entry_bytes:
                message = f"{agent.name} keeps {agent.entry_bytes:,} bytes of the files down to this one, of {size:,}"
                report.warning("over-limit", project.at(path), message)


def _user_files(agent: Agent) -> Iterator[_Uncounted]:
    for name in agent.user_files:
        file = Path.home() / name
        if os.path.isfile(file):
            yield _Uncounted(f"~/{name}", "start", read_file(file).decode(errors="replace"), "your own file")


def _project_files(project: ProjectFiles, agent: Agent, path: str | None) -> Iterator[_Uncounted]:
    for load in loads(agent, project):
        if load.scope.when == "start":
            yield _Uncounted(load.file, "start", load.text, _why_at_start(load))
        elif path and load.scope.when == "path" and _matches(load, path):
            yield _Uncounted(load.file, "path", load.text, f"matches {', '.join(load.scope.globs)}")


def _unread_entry_files(project: ProjectFiles, agent: Agent, path: str) -> Iterator[_Uncounted]:
    """Entry files above a path, for an agent that reads only those on the way down to its working folder."""
    if not agent.entry_bytes:
        return
    for file in nested_entry_files(agent, project):
        if path.startswith(f"{posixpath.dirname(file)}/"):
            why = f"{agent.title} reads this only when it is started in or below its folder"
            yield _Uncounted(file, "never", "", why)


def _why_at_start(load: LoadedFile) -> str:
    if load.is_listing:
        return "the skill's listing"
    return f"imported by {load.via}" if load.via else "always on"


def _is_whole_at_start(load: LoadedFile) -> bool:
    return load.scope.when == "start" and not load.is_listing


def _matches(load: LoadedFile, path: str) -> bool:
    try:
        return matches(load.scope.globs, path)
    except ValueError:  # a hand-written pattern that no dialect can use
        return False
