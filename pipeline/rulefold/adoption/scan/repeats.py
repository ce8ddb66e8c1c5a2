"""Text that an agent is sent twice."""

import re
from collections.abc import Iterator

from rulefold.agents.loading import LoadedFile
from rulefold.agents.topics.lists import HOW_TO_READ
from rulefold.base.diagnostics import Report
from rulefold.base.text import one_line, plural
from rulefold.files.project_files import ProjectFiles
from rulefold.model.agent import Agent

_SHORTEST_CHARS = 40  # shorter lines, such as headings and commands, are repeated for good reasons
_LIST_MARK = re.compile(r"^(?:[-*+]|\d+[.)]) ")
_MOSTLY_LETTERS = re.compile(r"(?:\W*+\w){20}")


def flag_repeated_text(agent: Agent, loaded: list[LoadedFile], project: ProjectFiles, report: Report) -> None:
    """One warning for each pair of files. A file that loads later is held against those that load at start."""
    at_start = [load for load in loaded if load.scope.when == "start" and not load.is_listing]
    later = [load for load in loaded if load.scope.when == "path"]
    first_in: dict[str, str] = {}
    whole_texts: set[str] = set()
    for load in (*at_start, *later):
        if agent.drops_identical_files and load.text in whole_texts:
            continue
        whole_texts.add(load.text)

        repeats: dict[str, list[int]] = {}
        for number, line in _telling_lines(load, project):
            earlier_file = first_in.get(line)
            if earlier_file and earlier_file != load.file:
                repeats.setdefault(earlier_file, []).append(number)
            elif load.scope.when == "start":
                first_in[line] = load.file
        for earlier_file, numbers in repeats.items():
            message = f"{agent.title} gets {plural(len(numbers), 'line')} twice: from here, and from {earlier_file}"
            report.warning("double-load", project.at(load.file, numbers[0]), message)


def _telling_lines(load: LoadedFile, project: ProjectFiles) -> Iterator[tuple[int, str]]:
    """The lines that say something, each with its number in the file. Our own lists share their opening."""
    lines = load.text.split("\n")
    frontmatter_lines = (project.read(load.file) or b"").count(b"\n") + 1 - len(lines)
    for number, written in enumerate(lines, start=max(frontmatter_lines, 0) + 1):
        line = _LIST_MARK.sub("", one_line(written))
        if (
            len(line) >= _SHORTEST_CHARS
            and _MOSTLY_LETTERS.match(line)
            and not line.startswith(("#", "<!--", HOW_TO_READ))
        ):
            yield number, line.lower()
