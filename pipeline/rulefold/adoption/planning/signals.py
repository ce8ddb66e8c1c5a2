"""The plan that needs no model. Text moves only on a clear signal, and only if nothing in it speaks against that."""

import posixpath
import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from rulefold.adoption.planning.commands import commands_named_after
from rulefold.adoption.planning.documents import (
    described_folder,
    is_source_folder,
    subject_of_document,
    title_of,
    why_guarded,
)
from rulefold.adoption.planning.essentials import PROHIBITION, why_doubtful, why_essential
from rulefold.adoption.planning.instructions import RULE_FOLDERS, Instructions
from rulefold.adoption.planning.items import Frame, PlanItem, is_title
from rulefold.adoption.planning.plan import STAY, AdoptionPlan, ItemDecision
from rulefold.adoption.planning.subjects import Subject, is_for_every_task, recipe_of, subject_of
from rulefold.adoption.planning.ties import held_back
from rulefold.adoption.replay.tasks import TaskHistory
from rulefold.base.globs import matches_any, subtree
from rulefold.base.text import slug
from rulefold.base.words import terms
from rulefold.markdown.titles import heading_title
from rulefold.model.topic import Triggers

_NO_SIGNAL = "nothing shows that only some tasks need it"
_MOST_TASKS = 0.5
_NAME_CHARS = 40
_PATH_IN_CODE = re.compile(r"`(?:\./)?([\w.@-]+(?:/[\w.@-]+)*)/?\**`")


class _Signal(NamedTuple):
    """A topic that some text seems to belong in."""

    topic: str
    triggers: Triggers
    why: str
    own_commands: tuple[str, ...] = ()
    """Further triggers, which the text itself gives."""


def plan_by_signals(instructions: Instructions, history: TaskHistory) -> AdoptionPlan:
    return _SignalReader(instructions, history).run()


@dataclass
class _SignalReader:
    instructions: Instructions
    history: TaskHistory
    topics: dict[str, Triggers] = field(default_factory=dict)
    own_commands: dict[str, list[str]] = field(default_factory=dict)
    section_signals: dict[tuple[str, Frame], _Signal | None] = field(default_factory=dict)
    subject_triggers: dict[Subject, Triggers] = field(default_factory=dict)

    def run(self) -> AdoptionPlan:
        decisions = {item.number: self._decide(item) for item in self.instructions.items}
        topics = {
            name: replace(triggers, commands=tuple(dict.fromkeys([*triggers.commands, *self.own_commands[name]])))
            for name, triggers in self.topics.items()
        }
        return AdoptionPlan(topics, decisions).keeping(held_back(self.instructions.items, decisions))

    def _decide(self, item: PlanItem) -> ItemDecision:
        if item.fixed:
            return ItemDecision(STAY, item.fixed)
        if item.document:
            return self._decide_on_document(item)
        if reason := why_essential(item):
            return ItemDecision(STAY, reason)
        if any(is_for_every_task(heading.text) for heading in item.headings):
            return ItemDecision(STAY, "its heading says that every task needs it")

        for heading in item.headings:
            if signal := self._section_signal(item.file, heading):
                is_opening = item is self._sections[item.file, heading][0] and item.headings[-1] == heading
                if is_opening and item.kind == "paragraph":
                    return ItemDecision(STAY, "it opens its section, and may say when the rest applies")
                doubt = why_doubtful(item)
                return ItemDecision(STAY, doubt) if doubt else self._move(signal)
        return ItemDecision(STAY, _NO_SIGNAL)

    def _decide_on_document(self, item: PlanItem) -> ItemDecision:
        if folder := described_folder(item, self.instructions.project):
            signal: _Signal | None = self._folder_signal(folder, posixpath.basename(folder), f"it describes `{folder}`")
        elif reason := why_guarded(item):
            return ItemDecision(STAY, f"it holds {reason}")
        else:
            signal = self._subject_signal(subject_of_document(item), title_of(item))
        if signal is None:
            return ItemDecision(STAY, _NO_SIGNAL)
        if why_essential(item) == PROHIBITION:
            signal = signal._replace(why=f"{signal.why}; its prohibitions go with it")
        return self._move(signal)

    def _move(self, signal: _Signal) -> ItemDecision:
        if statistics.mean(self.history.touching(signal.triggers.paths)) > _MOST_TASKS:
            return ItemDecision(STAY, "most tasks touch the files that it is about")
        name = signal.topic
        while self.topics.setdefault(name, signal.triggers) != signal.triggers:
            name = f"{signal.topic}-{len(self.topics) + 1}"
        self.own_commands.setdefault(name, []).extend(signal.own_commands)
        return ItemDecision(name, signal.why)

    def _section_signal(self, file: str, heading: Frame) -> _Signal | None:
        if (file, heading) not in self.section_signals:
            signal = None
            if not self._is_title_of_entry_file(file, heading):
                title = heading_title(heading.text)
                subject = subject_of(title) or recipe_of(title)
                signal = self._subject_signal(subject, title) or self._named_folder_signal(file, heading)
                if signal and subject and subject.triggers.commands:
                    text = "\n".join(item.text for item in self._sections[file, heading])
                    signal = signal._replace(own_commands=commands_named_after(title, text))
            self.section_signals[file, heading] = signal
        return self.section_signals[file, heading]

    def _is_title_of_entry_file(self, file: str, heading: Frame) -> bool:
        """Such a title names the project, which may well be a tool for tests or releases."""
        if heading.level > 1 or file.startswith(RULE_FOLDERS):
            return False
        document = self.instructions.files[file].document
        section_lines = self._sections[file, heading][-1].lines.stop - heading.lines.start
        return is_title(heading, document) or 2 * section_lines > len(document.lines)

    def _subject_signal(self, subject: Subject | None, title: str) -> _Signal | None:
        if subject is None:
            return None
        if subject not in self.subject_triggers:
            paths = self._globs_in_use(subject.triggers.paths)
            self.subject_triggers[subject] = replace(subject.triggers, paths=paths)
        triggers = self.subject_triggers[subject]
        return None if triggers == Triggers() else _Signal(subject.name, triggers, f'its heading is "{title}"')

    def _named_folder_signal(self, file: str, heading: Frame) -> _Signal | None:
        """A path in the text proves little, unless the heading has that folder's name too."""
        title = heading_title(heading.text)
        heading_terms = set(terms(title))
        text = "\n".join([heading.text, *(item.text for item in self._sections[file, heading])])
        folders = set()
        for path in set(_PATH_IN_CODE.findall(text)):
            name_terms = terms(posixpath.basename(path), split_identifiers=True)
            if not heading_terms.isdisjoint(name_terms) and is_source_folder(path, self.instructions.project):
                folders.add(path)
        if len(folders) != 1:
            return None
        [folder] = folders
        return self._folder_signal(folder, title, f"its heading and its text name `{folder}`")

    def _folder_signal(self, folder: str, title: str, why: str) -> _Signal:
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title)
        name = slug(words, _NAME_CHARS).removesuffix("-rules")
        return _Signal(name if name not in ("", STAY) else "folder", Triggers(paths=(subtree(folder),)), why)

    def _globs_in_use(self, globs: Sequence[str]) -> tuple[str, ...]:
        """Those that match a file which no earlier one does."""
        in_use: list[str] = []
        for glob in globs:
            if matches_any([glob, *(f"!{earlier}" for earlier in in_use)], self.instructions.project.paths):
                in_use.append(glob)
        return tuple(in_use)

    @cached_property
    def _sections(self) -> dict[tuple[str, Frame], list[PlanItem]]:
        """The items under each heading of each file."""
        sections: dict[tuple[str, Frame], list[PlanItem]] = {}
        for item in self.instructions.items:
            for heading in item.headings:
                sections.setdefault((item.file, heading), []).append(item)
        return sections
