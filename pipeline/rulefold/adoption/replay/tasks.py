"""The tasks that are replayed, and which of them a trigger would fire on."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from rulefold.base.commands import command_matches
from rulefold.base.diagnostics import RulefoldError
from rulefold.base.globs import matches_any
from rulefold.base.matching import intent_matches
from rulefold.files.git import recent_commits
from rulefold.files.project_files import ProjectFiles
from rulefold.model.topic import Triggers

TASK_COUNT = 100
UNSEEN_SHARE = 0.2
"""How often a trigger is taken to fire when a commit cannot show it, as with a condition."""
# The commands that every task is taken to run.
_WHILE_WORKING = "git status; git diff; git checkout -b work; git switch -c work"
_WHEN_FINISHING = "git add .; git commit; git push; gh pr create"


class ReplayedTask(NamedTuple):
    """A request, and the files that were changed for it."""

    subject: str
    paths: Sequence[str]


class TaskHistory:
    """A project's typical tasks."""

    def __init__(self, tasks: Sequence[ReplayedTask], source: Literal["commits", "files"]) -> None:
        self.tasks = tasks
        self.source = source
        self._touching: dict[tuple[str, ...], list[bool]] = {}

    @classmethod
    def of(cls, project: ProjectFiles) -> "TaskHistory":
        """The last commits. A project without any gets tasks of one file each, spread over all its files."""
        try:
            commits = recent_commits(project.root, TASK_COUNT, with_first=False)
        except (RulefoldError, FileNotFoundError):  # there is no repository, or no git
            commits = []
        if commits:
            return cls([ReplayedTask(commit.subject.lower(), commit.files) for commit in commits], "commits")
        step = len(project.paths) // TASK_COUNT + 1
        return cls([ReplayedTask("", [path]) for path in project.paths[::step]] or [ReplayedTask("", [])], "files")

    def touching(self, globs: tuple[str, ...]) -> list[bool]:
        """For each task, whether it changes a file that matches."""
        if globs not in self._touching:
            try:
                found = [matches_any(globs, task.paths) for task in self.tasks]
            except ValueError:  # a hand-written pattern that no dialect can use
                found = [False for _ in self.tasks]
            self._touching[globs] = found
        return self._touching[globs]

    def chances(self, triggers: Triggers) -> list[float]:
        """For each task, how likely it is that one of these triggers fires."""
        is_routine = command_matches(triggers.commands, f"{_WHILE_WORKING}; {_WHEN_FINISHING}")
        otherwise = UNSEEN_SHARE if triggers.commands or triggers.intent or triggers.condition else 0.0
        return [
            1.0 if is_routine or is_touched or intent_matches(triggers.intent, task.subject) else otherwise
            for task, is_touched in zip(self.tasks, self.touching(triggers.paths), strict=True)
        ]


def fires_when_finishing(triggers: Triggers) -> bool:
    """Whether every task sets these triggers off, but only at its end."""
    return command_matches(triggers.commands, _WHEN_FINISHING) and not command_matches(
        triggers.commands, _WHILE_WORKING
    )
