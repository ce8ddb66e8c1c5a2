"""Where to put a text so that each agent gets it once, although agents read each other's files."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations

from rulefold.agents.loading import entry_files, entry_files_with_imports
from rulefold.files.project_files import ProjectFiles
from rulefold.model.agent import Agent
from rulefold.model.agents import AGENTS


@dataclass(frozen=True)
class Channel:
    """A way to reach some agents: an always-on file, or a folder of skills."""

    path: str
    readers: tuple[str, ...]
    """Of the agents being synced. One that would get the text twice is here twice."""
    is_usual: bool
    """False for an agent's private file, in which people would not look for rules."""


class ChannelChooser:
    """Picks, from some channels, those that best reach a set of agents."""

    def __init__(self, channels: Sequence[Channel]) -> None:
        self.channels = channels
        self._chosen: dict[frozenset[str], tuple[Channel, ...]] = {}

    def reaching(self, agents: Collection[str]) -> tuple[Channel, ...]:
        targets = frozenset(agents)
        if targets not in self._chosen:
            useful = [channel for channel in self.channels if not targets.isdisjoint(channel.readers)]
            options = (chosen for size in range(len(targets) + 1) for chosen in combinations(useful, size))
            self._chosen[targets] = min(options, key=lambda chosen: _cost(chosen, targets))
        return self._chosen[targets]


def _cost(chosen: tuple[Channel, ...], targets: frozenset[str]) -> tuple[int, ...]:
    """What is wrong with a choice, the worst first."""
    deliveries = [reader for channel in chosen for reader in channel.readers]
    missed = targets - set(deliveries)
    unintended = set(deliveries) - targets
    unusual = [channel for channel in chosen if not channel.is_usual]
    return len(missed), len(unintended), len(deliveries), len(unusual), len(chosen)


def skill_channels(project: ProjectFiles, agents: Sequence[str]) -> list[Channel]:
    """The folder of skills that each agent prefers."""
    folders = dict.fromkeys(project.real_for_writing(AGENTS[name].skill_folders[0]) for name in agents)
    channels = []
    for folder in folders:
        readers = tuple(name for name in agents if folder in map(project.real, AGENTS[name].skill_folders))
        channels.append(Channel(folder, readers, is_usual=True))
    return channels


def text_channels(project: ProjectFiles, agents: Sequence[str]) -> list[Channel]:
    """Each agent's usual entry file, and its private file. `project` is without the blocks of an earlier sync."""
    usual_files = {name: _usual_file(AGENTS[name], project) for name in agents}
    usual_paths = [project.real_for_writing(path) for path in usual_files.values()]
    private_paths = [project.real(AGENTS[name].private_file) for name in agents if AGENTS[name].private_file]
    files_read = {name: _files_read(AGENTS[name], usual_files[name], project) for name in agents}

    channels = []
    for path in dict.fromkeys([*usual_paths, *filter(None, private_paths)]):
        readers = tuple(name for name in agents for file in files_read[name] if file == path)
        channels.append(Channel(path, readers, is_usual=path in usual_paths))
    return channels


def _usual_file(agent: Agent, project: ProjectFiles) -> str:
    existing = [path for path in agent.block_files if project.read(path) is not None]
    return existing[0] if existing else entry_files(agent, project)[0]


def _files_read(agent: Agent, usual_file: str, project: ProjectFiles) -> list[str | None]:
    """The real path of each always-on file that the agent would read after the sync, once for each time."""
    # The fallback counts only while the agent has no file of its own, which this sync may create.
    own_files = [path for path in entry_files(agent, project) if path != agent.fallback_entry_file]
    paths = [*own_files, usual_file, agent.private_file, *entry_files_with_imports(agent, project)]
    real_paths = [project.real(path) for path in dict.fromkeys(paths) if path]
    return list(dict.fromkeys(real_paths)) if agent.drops_repeated_text else real_paths
