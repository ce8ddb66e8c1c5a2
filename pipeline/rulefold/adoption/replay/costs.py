"""The tokens that an agent takes from a project: at start, and in each replayed task."""

import functools
import posixpath
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rulefold.adoption.replay.tasks import TaskHistory
from rulefold.agents.loading import LoadedFile, loads, sent_text
from rulefold.agents.nested import nested_files_to_open
from rulefold.agents.topics.files import read_topics, topics_in_reach
from rulefold.base.diagnostics import Report
from rulefold.base.globs import subtree
from rulefold.base.tokens import tokens_in
from rulefold.files.project_files import ProjectFiles
from rulefold.model.agent import Agent
from rulefold.model.topic import Topic

READ_TOKENS = 40
"""What it is taken to cost when the agent opens a file by itself, besides the file's text."""


class StartFile(NamedTuple):
    """One file's part of what is loaded at start."""

    file: str
    tokens: int
    why: str


@dataclass(frozen=True)
class AgentCost:
    """What one agent loads."""

    files: list[StartFile]
    task_median: int
    """With the start."""
    cut: int
    """The tokens that were meant for the start, but that the agent cuts off."""

    @property
    def start(self) -> int:
        return sum(file.tokens for file in self.files)


class _LaterRead(NamedTuple):
    """Text that arrives during some tasks."""

    tokens: int
    chances: Sequence[float]


class Meter:
    """Prices a project, as it is or as a plan would leave it, on one history."""

    def __init__(self, history: TaskHistory) -> None:
        self.history = history
        self.tokens = functools.cache(tokens_in)

    def cost(self, agent: Agent, project: ProjectFiles, besides: Sequence[LoadedFile] = ()) -> AgentCost:
        """`besides` is what the agent loads from outside the project."""
        loaded = [*besides, *loads(agent, project)]
        files = []
        cut = 0
        for load in loaded:
            if load.scope.when == "start":
                sent, cut_off = sent_text(agent, load)
                files.append(StartFile(load.file, self.tokens(sent), load.why_at_start))
                cut += self.tokens(cut_off)

        tasks = [float(sum(file.tokens for file in files)) for _ in self.history.tasks]
        for read in self._later_reads(agent, loaded, project):
            tasks = [tokens + chance * read.tokens for tokens, chance in zip(tasks, read.chances, strict=True)]
        return AgentCost(files, round(statistics.median(tasks)), cut)

    def _later_reads(self, agent: Agent, loaded: list[LoadedFile], project: ProjectFiles) -> Iterator[_LaterRead]:
        scoped = [load for load in loaded if load.scope.when == "path"]
        for load in scoped:
            sent, _cut_off = sent_text(agent, load)
            yield _LaterRead(self.tokens(sent), self.history.touching(load.scope.globs))

        for topic in topics_in_reach(read_topics(project, Report()), loaded, project):
            yield self._topic_read(topic, scoped, project)

        for path in nested_files_to_open(loaded, project):
            touching = self.history.touching((subtree(posixpath.dirname(path)),))
            yield _LaterRead(self._reading(path, project), touching)

    def _topic_read(self, topic: Topic, scoped: list[LoadedFile], project: ProjectFiles) -> _LaterRead:
        """The agent opens a topic, except in the tasks in which it has loaded that file by itself."""
        chances = self.history.chances(topic.triggers)
        for load in scoped:
            if load.file == topic.page:
                has_it = self.history.touching(load.scope.globs)
                chances = [0.0 if is_there else chance for chance, is_there in zip(chances, has_it, strict=True)]
        return _LaterRead(self._reading(topic.page, project), chances)

    def _reading(self, path: str, project: ProjectFiles) -> int:
        return READ_TOKENS + self.tokens((project.read(path) or b"").decode(errors="replace"))
