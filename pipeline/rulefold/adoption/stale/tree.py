"""A project's files and folders, looked up in the loose ways in which people name them."""

import bisect
import os
import posixpath
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import islice

from rulefold.base import globs
from rulefold.base.matching import path_matches
from rulefold.files.git import ignored_paths
from rulefold.files.project_files import ProjectFiles

# TypeScript's imports name the compiled file.
_COMPILED_FROM = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_TEMPLATE_ENDINGS = (".example", ".sample", ".template", ".tmpl", ".dist", ".in", ".j2", ".jinja")


def folders_above(path: str) -> Iterator[str]:
    """The folders that hold a path, from its own up to the root, which is the empty text."""
    while path:
        path = path.rpartition("/")[0]
        yield path


class FileTree:
    """Answers whether a path is there, by its whole name or by its tail."""

    def __init__(self, project: ProjectFiles) -> None:
        self.project = project
        self._by_tail: dict[str, list[str]] = {}
        self._matches: dict[tuple[str, str], bool] = {}

    @cached_property
    def files(self) -> set[str]:
        return set(self.project.paths)

    @cached_property
    def folders(self) -> set[str]:
        found = {""}
        for parent in {path.rpartition("/")[0] for path in self.project.paths}:
            found.add(parent)
            found.update(folders_above(parent))
        return found

    def places(self, path: str, file: str) -> list[str]:
        """Where a path may lead inside the project: from the folder of `file`, or from any folder above that."""
        joined = (posixpath.normpath(posixpath.join(folder, path)) for folder in folders_above(file))
        return [place for place in joined if place.partition("/")[0] not in ("..", "")]

    def is_on_disk(self, place: str) -> bool:
        """Whether anything has this name, tracked or not. The place must be in sight."""
        return os.path.lexists(self.project.root / place)

    def is_out_of_sight(self, place: str) -> bool:
        """Whether a path lies in a submodule, beyond a symlink, or in a folder of which git lists nothing."""
        parts = place.split("/")
        for depth in range(1, len(parts)):
            folder = "/".join(parts[:depth])
            if folder not in self.folders:
                return folder in self.files or self.is_on_disk(folder)
        return False

    def ending_in(self, tail: str) -> list[str]:
        """The files and folders that a short path may mean, also where it leaves their extension out."""
        if tail in self._by_tail:
            return self._by_tail[tail]
        stem, extension = posixpath.splitext(tail)
        names = [tail, *(stem + source for source in _COMPILED_FROM.get(extension, ()))]
        for ending in _TEMPLATE_ENDINGS:
            names += [tail + ending, stem + ending + extension]
        endings = tuple(f"/{name}" for name in names)
        self._by_tail[tail] = [
            path
            for path in self._same_tail(tail)
            if f"/{path}".endswith(endings) or posixpath.splitext(f"/{path}")[0].endswith(endings[0])
        ]
        return self._by_tail[tail]

    def has_folder(self, tail: str) -> bool:
        return tail in self.folders or any(path in self.folders for path in self.ending_in(tail))

    def in_any_case(self, tail: str) -> list[str]:
        """The files and folders that end in a short path, whatever their letter case."""
        return [path for path in self._same_tail(tail) if f"/{path}".lower().endswith(f"/{tail}".lower())]

    def few_named(self, name: str, most: int) -> list[str]:
        """The files and folders of a name, in any letter case. Nothing where the name is a common one."""
        by_folder = self._by_stem.get(_stem(name.lower()), {})
        found = (
            path for paths in by_folder.values() for path in paths if f"/{path}".lower().endswith(f"/{name.lower()}")
        )
        first = list(islice(found, most + 1))
        return sorted(first) if len(first) <= most else []

    def has_match(self, glob: str, folder: str) -> bool:
        """Whether a glob, which may start anywhere, matches a file below a folder."""
        if (glob, folder) not in self._matches:
            extension = posixpath.splitext(glob)[1].lower()
            paths = self._by_extension.get(extension, []) if extension[1:].isalnum() else self.project.paths
            # The paths are sorted, and `0` is the character after `/`.
            below = range(bisect.bisect(paths, f"{folder}/"), bisect.bisect(paths, f"{folder}0"))
            patterns = globs.compiled(f"**/{glob}")
            self._matches[glob, folder] = any(path_matches(patterns, paths[index]) for index in below)
        return self._matches[glob, folder]

    def ignored(self, places: Collection[str]) -> set[str]:
        """Those of these paths that git would ignore, as a file or as a folder."""
        answer = ignored_paths(self.project.root, [*places, *(f"{place}/x" for place in places)], may_be_tracked=False)
        return {place for place in places if place in answer or f"{place}/x" in answer}

    def _same_tail(self, path: str) -> list[str]:
        folder, _, name = path.lower().rpartition("/")
        by_folder = self._by_stem.get(_stem(name), {})
        if folder:
            return by_folder.get(folder.rpartition("/")[2], [])
        return [found for paths in by_folder.values() for found in paths]

    @cached_property
    def _by_extension(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for path in self.project.paths:
            index.setdefault("." + path.rpartition(".")[2].lower(), []).append(path)
        return index

    @cached_property
    def _by_stem(self) -> dict[str, dict[str, list[str]]]:
        """Every path by its name without extensions, then by its folder's name. Both are in lower case."""
        index: dict[str, dict[str, list[str]]] = {}
        for path in (*self.project.paths, *sorted(self.folders)):
            folder, _, name = path.lower().rpartition("/")
            index.setdefault(_stem(name), {}).setdefault(folder.rpartition("/")[2], []).append(path)
        return index


def _stem(name: str) -> str:
    return name.lstrip(".").partition(".")[0]
