"""Where to put a text so that each agent gets it once, although agents read each other's files."""

import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, combinations

from rulefold import blocks
from rulefold.agents.known import AGENTS
from rulefold.agents.loading import at_start, entry_files
from rulefold.agents.project import ProjectFiles
from rulefold.diagnostics import failure

Chooser = Callable[[frozenset[str]], tuple["Channel", ...]]


@dataclass(frozen=True)
class Channel:
    """An always-on file, or a folder of skills."""

    path: str
    readers: tuple[str, ...]
    """Of the agents being synced. One that reads it under two names is here twice."""
    is_usual: bool


def chooser(channels: Sequence[Channel]) -> Chooser:
    """Picks the channels that reach all of some agents: others as seldom as can be, then none twice."""

    @functools.cache
    def choose(targets: frozenset[str]) -> tuple[Channel, ...]:
        def cost(chosen: tuple[Channel, ...]) -> tuple[int, ...]:
            readers = [reader for channel in chosen for reader in channel.readers]
            unusual = sum(not channel.is_usual for channel in chosen)
            return len(targets - {*readers}), len({*readers} - targets), len(readers), unusual, len(chosen)

        useful = [channel for channel in channels if targets & {*channel.readers}]
        return min(chain.from_iterable(combinations(useful, size) for size in range(len(targets) + 1)), key=cost)

    return choose


def inside(project: ProjectFiles, path: str) -> str:
    if (real := project.real(path)) is None:
        raise failure("outside-target", project.at(path), "a symlink leads out of the project here", "Remove it.")
    return real


def skill_channels(project: ProjectFiles, agents: Sequence[str]) -> list[Channel]:
    folders = dict.fromkeys(inside(project, AGENTS[name].skill_folders[0]) for name in agents)
    return [
        Channel(folder, tuple(name for name in agents if folder in map(project.real, AGENTS[name].skill_folders)), True)
        for folder in folders
    ]


def text_channels(project: ProjectFiles, agents: Sequence[str]) -> list[Channel]:
    """`project` is the user's part of it, without the blocks of an earlier sync."""
    usual = {name: _usual_file(name, project) for name in agents}
    private = {name: AGENTS[name].private_file for name in agents if AGENTS[name].private_file}
    reads = {name: _real_files(name, project, [usual[name], private.get(name, "")]) for name in agents}
    usual_paths = [inside(project, path) for path in usual.values()]
    return [
        Channel(path, tuple(name for name in agents for _ in range(reads[name].count(path))), path in usual_paths)
        for path in dict.fromkeys([*usual_paths, *filter(None, map(project.real, private.values()))])
    ]


def _usual_file(name: str, project: ProjectFiles) -> str:
    files = entry_files(AGENTS[name], project)
    if name == "claude":
        return next((path for path in files[:2] if project.read(path) is not None), files[0])
    return files[0]


def _real_files(name: str, project: ProjectFiles, ours: Iterable[str]) -> list[str | None]:
    agent = AGENTS[name]
    # Claude falls back on AGENTS.md only while it has no file of its own, which this sync may create.
    named = [path for path in entry_files(agent, project) if path in agent.entry_files or name != "claude"]
    paths = dict.fromkeys(filter(None, [*named, *ours, *(load.file for load in at_start(agent, project))]))
    real = [project.real(path) for path in paths]
    return real if name in ("cursor", "antigravity") else [*dict.fromkeys(real)]  # the others drop repeats


def users_part(project: ProjectFiles, files: Iterable[str], with_blocks: Iterable[str]) -> ProjectFiles:
    """The project as it would be with these files and blocks of ours gone."""
    pending: dict[str, bytes | None] = dict.fromkeys(files)
    for path in with_blocks:
        if (data := project.read(path)) is not None:
            pending[path] = blocks.without_block(blocks.parts_of(data, project.at(path))) or None
    return project.with_pending(pending)
