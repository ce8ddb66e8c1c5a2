"""Where to put a text so that each agent gets it once, although agents read each other's files."""

from collections.abc import Collection, Sequence
from itertools import combinations

from msgspec import Struct

from rulefold.agents.loading import entry_files, entry_files_with_imports
from rulefold.files.project_files import ProjectFiles
from rulefold.model.agent import Agent


class Channel(Struct, frozen=True):
    """A way to reach some agents: an always-on file, or a folder of skills."""

    path: str
    readers: tuple[str, ...]
    """Of the agents being synced. One that would get the text twice is here twice."""
    is_usual: bool
    """False for an agent's private file, in which people would not look for rules."""
    partial_readers: tuple[str, ...] = ()
    """Those of the readers that have products which do not read it."""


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
    missed = targets - {name for channel in chosen for name in channel.readers if name not in channel.partial_readers}
    unintended = set(deliveries) - targets
    unusual = [channel for channel in chosen if not channel.is_usual]
    return len(missed), len(unintended), len(deliveries), len(unusual), len(chosen)


def skill_channels(project: ProjectFiles, agents: Sequence[str]) -> list[Channel]:
    """The folder of skills that each agent prefers."""
    read_by = {name: project.agents[name].skill_folders for name in agents if project.agents[name].skill_folders}
    channels = []
    for folder in dict.fromkeys(project.real_for_writing(folders[0]) for folders in read_by.values()):
        readers = tuple(name for name, folders in read_by.items() if folder in map(project.real, folders))
        channels.append(Channel(folder, readers, is_usual=True))
    return channels


def text_channels(project: ProjectFiles, names: Sequence[str]) -> list[Channel]:
    """Each agent's usual entry file, and its private file. `project` is without the blocks of an earlier sync."""
    agents = [project.agents[name] for name in names if project.agents[name].entry_files]
    usual_files = _usual_files(agents, project)
    usual_paths = [project.real_for_writing(path) for path in usual_files.values()]
    private_paths = [project.real(agent.private_file) for agent in agents if agent.private_file]
    files_read = {agent.name: _files_read(agent, usual_files[agent.name], project) for agent in agents}

    channels = []
    for path in dict.fromkeys([*usual_paths, *filter(None, private_paths)]):
        readers = tuple(agent.name for agent in agents for file in files_read[agent.name] if file == path)
        partial = [one.name for one in agents if one.needs_its_own_files and project.real(one.private_file) != path]
        channels.append(Channel(path, readers, is_usual=path in usual_paths, partial_readers=tuple(partial)))
    return channels


def _usual_files(agents: Sequence[Agent], project: ProjectFiles) -> dict[str, str]:
    """An agent that reads only its first file must reckon with those that the sync may create for the others."""
    usual = {}
    for agent in agents:
        existing = [path for path in agent.block_files if project.read(path) is not None]
        usual[agent.name] = existing[0] if existing else entry_files(agent, project)[0]
    may_be_created = set(usual.values())
    for agent in agents:
        if agent.reads_one_entry_file:
            usual[agent.name] = next(path for path in agent.entry_files if path in may_be_created or project.has(path))
    return usual


def _files_read(agent: Agent, usual_file: str, project: ProjectFiles) -> list[str | None]:
    """The real path of each always-on file that the agent would read after the sync, once for each time."""
    if agent.reads_one_entry_file and entry_files(agent, project) != (usual_file,):
        return [project.real(usual_file)]
    # The fallback counts only while the agent has no file of its own, which this sync may create.
    own_files = [path for path in entry_files(agent, project) if path != agent.fallback_entry_file]
    paths = [*own_files, usual_file, agent.private_file, *entry_files_with_imports(agent, project)]
    real_paths = [project.real(path) for path in dict.fromkeys(paths) if path]
    return list(dict.fromkeys(real_paths)) if agent.drops_repeated_text else real_paths
