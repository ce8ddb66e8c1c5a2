"""A project's files and folders, looked up in the loose ways in which people name them."""

import os
import posixpath
from collections.abc import Collection, Iterator
from functools import cached_property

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

    @cached_property
    def folders(self) -> set[str]:
        found = {""}
        for path in self.project.paths:
            for folder in folders_above(path):
                if folder in found:
                    break
                found.add(folder)
        return found

    def places(self, path: str, file: str) -> list[str]:
        """Where a path may lead inside the project: from the folder of `file`, or from any folder above that."""
        joined = (posixpath.normpath(posixpath.join(folder, path)) for folder in folders_above(file))
        return [place for place in joined if place.partition("/")[0] not in ("..", "")]

    def is_on_disk(self, place: str) -> bool:
        real = self.project.real(place)
        return real is not None and os.path.lexists(self.project.root / real)

    def is_out_of_sight(self, place: str) -> bool:
        """Whether a path lies in a submodule, beyond a symlink, or in a folder of which git lists nothing."""
        parts = place.split("/")
        for depth in range(1, len(parts)):
            folder = "/".join(parts[:depth])
            if folder not in self.folders:
                return bool(self._same_tail(folder).count(folder)) or os.path.lexists(self.project.root / folder)
        return False

    def ending_in(self, tail: str) -> list[str]:
        """The files and folders that a short path may mean, also where it leaves their extension out."""
        stem, extension = posixpath.splitext(tail)
        names = [tail, *(stem + source for source in _COMPILED_FROM.get(extension, ()))]
        names += [tail + ending for ending in _TEMPLATE_ENDINGS]
        endings = tuple(f"/{name}" for name in names)
        return [
            path
            for path in self._same_tail(tail)
            if f"/{path}".endswith(endings) or posixpath.splitext(f"/{path}")[0].endswith(endings[0])
        ]

    def has_folder(self, tail: str) -> bool:
        return any(path in self.folders for path in self.ending_in(tail))

    def in_another_case(self, tail: str) -> list[str]:
        return [path for path in self._same_tail(tail) if f"/{path}".lower().endswith(f"/{tail}".lower())]

    def named(self, name: str) -> list[str]:
        """The files and folders of this name, in any letter case."""
        return self.in_another_case(name)

    def has_match(self, glob: str) -> bool:
        """Whether a glob matches a file, from any folder."""
        patterns = globs.compiled(f"**/{glob}")
        return any(path_matches(patterns, path) for path in self.project.paths)

    def ignored(self, places: Collection[str]) -> set[str]:
        """Those of these paths that git would ignore, as a file or as a folder."""
        answer = ignored_paths(self.project.root, [name for place in places for name in (place, f"{place}/x")])
        return {place for place in places if place in answer or f"{place}/x" in answer}

    def _same_tail(self, path: str) -> list[str]:
        folder, _, name = path.lower().rpartition("/")
        by_folder = self._by_stem.get(_stem(name), {})
        if folder:
            return by_folder.get(folder.rpartition("/")[2], [])
        return [found for paths in by_folder.values() for found in paths]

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
