"""The request from which the user's own agent writes a plan. It holds all that the agent needs."""

import posixpath
from collections import Counter
from typing import NamedTuple

from rulefold.adoption.planning.checks import CONDITION_CHARS
from rulefold.adoption.planning.documents import described_folder, why_guarded
from rulefold.adoption.planning.instructions import Instructions
from rulefold.adoption.planning.items import Frame, PlanItem
from rulefold.adoption.replay.costs import Meter
from rulefold.markdown.templates import render

_DOCUMENT_CHARS = 12_000
_FOLDER_DEPTH = 4
_MOST_FOLDERS = 120
_MOST_ROOT_FILES = 60
_MOST_SUBJECTS = 30


class _ShownItem(NamedTuple):
    item: PlanItem
    starts_a_file: bool
    new_frames: list[Frame]
    label: str
    text: str


class _ShownFolder(NamedTuple):
    path: str
    files: int
    tasks: int


def plan_request(instructions: Instructions, meter: Meter, may_ask_approval: bool) -> str:
    """With `may_ask_approval`, the agent is told that it may propose moving a prohibition."""
    shown = []
    previous: PlanItem | None = None
    seen_frames: set[tuple[str, Frame]] = set()
    for item in instructions.items:
        new_frames = [frame for frame in item.frames if (item.file, frame) not in seen_frames]
        seen_frames.update((item.file, frame) for frame in new_frames)
        text = item.text
        if item.document and len(text) > _DOCUMENT_CHARS:
            text = f"{text[:_DOCUMENT_CHARS]}\n(The rest of this document is left out here.)"
        starts_a_file = previous is None or previous.file != item.file
        shown.append(_ShownItem(item, starts_a_file, new_frames, _label(item, instructions, meter), text))
        previous = item

    tasks = meter.history.tasks
    return render(
        __package__,
        "request",
        basis=instructions.basis,
        shown=shown,
        tokens=sum(meter.tokens(item.text) for item in instructions.items),
        may_ask_approval=may_ask_approval,
        condition_chars=CONDITION_CHARS,
        task_count=len(tasks),
        subjects=[task.subject for task in tasks[:_MOST_SUBJECTS] if task.subject],
        folders=_folders(instructions, meter),
        root_files=[path for path in instructions.project.paths if "/" not in path][:_MOST_ROOT_FILES],
    )


def _label(item: PlanItem, instructions: Instructions, meter: Meter) -> str:
    parts = [f"{meter.tokens(item.text)} tokens"]
    if item.document:
        parts.append(f"the whole imported document {item.document}")
    if item.fixed:
        parts.append(f"FIXED: {item.fixed}")
    elif folder := described_folder(item, instructions.project):
        parts.append(f"if it moves, its topic's `paths` must cover all of {folder}/")
    elif essential := why_guarded(item):
        parts.append(f"GUARDED: it holds {essential}")
    return "; ".join(parts)


def _folders(instructions: Instructions, meter: Meter) -> list[_ShownFolder]:
    """The top folders, and the deeper ones that tasks touch most."""
    files = Counter(folder for path in instructions.project.paths for folder in _folders_of(path))
    tasks = Counter(
        folder for task in meter.history.tasks for folder in {one for path in task.paths for one in _folders_of(path)}
    )
    ranked = sorted(files, key=lambda folder: ("/" in folder, -tasks[folder], -files[folder], folder))
    return [_ShownFolder(folder, files[folder], tasks[folder]) for folder in sorted(ranked[:_MOST_FOLDERS])]


def _folders_of(path: str) -> list[str]:
    parts = posixpath.dirname(path).split("/")[:_FOLDER_DEPTH]
    return ["/".join(parts[: depth + 1]) for depth, part in enumerate(parts) if part]
