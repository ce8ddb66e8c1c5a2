"""From a plan's topics to files: where each one stands, and which always-on files list it."""

import itertools
import os
import posixpath
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from rulefold.adoption.planning.instructions import Instructions
from rulefold.adoption.planning.items import PlanItem
from rulefold.adoption.planning.plan import AdoptionPlan
from rulefold.agents.topics.files import as_stored
from rulefold.base.diagnostics import failure
from rulefold.base.text import slug
from rulefold.files.git import ignored_paths
from rulefold.model.agent import RuleFormat
from rulefold.model.agents import AGENTS
from rulefold.model.topic import TOPIC_FOLDERS, Topic, Triggers, native_topic_folder

_LIST_OF_DOCUMENTS = "documents"


@dataclass(frozen=True)
class Move:
    """The items that go to one topic: some text, or one document."""

    topic: Topic
    items: Sequence[PlanItem]
    rule_format: RuleFormat | None
    """Set where the topic is also that agent's own rule file."""


def moves_of(plan: AdoptionPlan, instructions: Instructions) -> list[Move]:
    """One for each document, and one for the text that the same agents read. None then reads what it did not before."""
    placer = _TopicPlacer(instructions)
    moves = []
    parts_by_topic: dict[str, dict[str | frozenset[str], list[PlanItem]]] = defaultdict(lambda: defaultdict(list))
    for item in instructions.items:
        parts_by_topic[plan.decisions[item.number].to][item.document or instructions.readers[item.file]].append(item)

    for name, triggers in plan.topics.items():
        parts = parts_by_topic[name]
        largest = max(parts.values(), key=_length)
        for items in parts.values():
            stem = slug(posixpath.splitext(posixpath.basename(items[0].document or items[0].file))[0])
            moves.append(placer.place(name if items is largest else f"{name}-{stem}", triggers, items))
    return moves


def _length(items: Sequence[PlanItem]) -> int:
    return sum(len(item.text) for item in items)


def _main_source(items: Sequence[PlanItem]) -> str:
    """The file that most of the text comes from."""
    by_file = [list(own) for _file, own in itertools.groupby(items, key=lambda item: item.file)]
    return max(by_file, key=_length)[0].file


@dataclass
class _TopicPlacer:
    instructions: Instructions
    taken: set[str] = field(default_factory=set)
    shared: dict[str, bool] = field(default_factory=dict)

    def place(self, name: str, triggers: Triggers, items: list[PlanItem]) -> Move:
        document = items[0].document
        readers = self.instructions.readers[document or items[0].file]
        rule_format = self._native_format(readers) if triggers.paths else None
        if rule_format:
            file = self._free_name(native_topic_folder(rule_format), name, rule_format.suffix)
        else:
            file = self._free_name(self._plain_folder(), name, ".md")
        listed_in = self._list_for_document(items[0]) if document else _main_source(items)
        return Move(Topic(file, as_stored(triggers, rule_format), (listed_in,), document), items, rule_format)

    def _native_format(self, readers: frozenset[str]) -> RuleFormat | None:
        """The rule files of the first agent that had this text. It then loads the topic by itself, with no copy."""
        for name in self.instructions.agents:
            rule_format = AGENTS[name].rule_format
            if name not in readers or not rule_format or not rule_format.has_subfolders:
                continue
            if self._is_shared(f"{native_topic_folder(rule_format)}/topic{rule_format.suffix}"):
                return rule_format
        return None

    def _plain_folder(self) -> str:
        for folder in TOPIC_FOLDERS:
            if self._is_shared(f"{folder}/topic.md"):
                return folder
        message = f"teammates would not get moved text, since git ignores {' and '.join(TOPIC_FOLDERS)}"
        raise failure("ignored-file", self.instructions.project.at(".gitignore"), message, "Let git track one of them.")

    def _list_for_document(self, item: PlanItem) -> str:
        """Some agents read the importing file and follow no import. Where possible, they do not pay for the row."""
        had_it = self.instructions.readers[item.document]
        if self.instructions.readers[item.file] <= had_it:
            return item.file
        for name in sorted(had_it):
            rule_format = AGENTS[name].rule_format
            if rule_format and rule_format.is_always_on_without_globs:
                readers = {name, *(other.name for other in AGENTS.values() if name in other.also_reads_rules_of)}
                path = f"{rule_format.folder}/{_LIST_OF_DOCUMENTS}{rule_format.suffix}"
                can_hold_it = path in self.instructions.files or self.instructions.project.read(path) is None
                if had_it <= readers and can_hold_it and self._is_shared(path):
                    return path
        return item.file

    def _is_shared(self, path: str) -> bool:
        """Whether a new file here would reach the team: git would track it, and no symlink leads elsewhere."""
        project = self.instructions.project
        if path not in self.shared:
            self.shared[path] = project.real(path) == path and not ignored_paths(project.root, [path])
        return self.shared[path]

    def _free_name(self, folder: str, name: str, suffix: str) -> str:
        endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
        paths = (f"{folder}/{name}{ending}{suffix}" for ending in endings)
        root = self.instructions.project.root
        path = next(path for path in paths if path not in self.taken and not os.path.lexists(root / path))
        self.taken.add(path)
        return path
