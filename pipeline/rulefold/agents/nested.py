"""Nested AGENTS.md files that an agent does not load by itself. Many projects tell it to read them."""

import posixpath
import re
from collections.abc import Sequence

from rulefold.agents.loading import LoadedFile
from rulefold.files.project_files import ProjectFiles
from rulefold.model.agent import SHARED_ENTRY_FILE

_NAMES_NESTED_FILES = re.compile(rf"[`/]{re.escape(SHARED_ENTRY_FILE)}")


def nested_files_to_open(loaded: Sequence[LoadedFile], project: ProjectFiles) -> list[str]:
    """Those files, provided that what the agent loads at start speaks of them."""
    if not any(_NAMES_NESTED_FILES.search(load.text) for load in loaded if load.scope.when == "start"):
        return []
    return unloaded_nested_files(loaded, project)


def unloaded_nested_files(loaded: Sequence[LoadedFile], project: ProjectFiles) -> list[str]:
    real_paths = {project.real(load.file) for load in loaded}
    nested = [path for path in project.nested if posixpath.basename(path) == SHARED_ENTRY_FILE]
    return [path for path in nested if project.real(path) not in real_paths]
