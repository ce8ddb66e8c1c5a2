"""Whether a reference claims that a file, folder or glob is there, and it is not."""

import posixpath
import re
from itertools import islice
from typing import NamedTuple

from rulefold.adoption.stale import shapes, wording
from rulefold.adoption.stale.references import NearbyWords, Reference
from rulefold.adoption.stale.tree import FileTree

_SEVERAL_WORDS = re.compile(r"[^\W_][_-][^\W_]|[a-z][A-Z]|^[A-Z]{3,}\.")
_MOST_NAMED_IN_A_HINT = 3
_MOST_FOLDERS_TRIED = 50
_MOST_STARS = 5  # a glob with more could take very long to match


class MissingPath(NamedTuple):
    """A path that is not there. It is stale unless git ignores one of the places where it could be."""

    path: str
    places: list[str]


def missing_path(tree: FileTree, file: str, reference: Reference) -> MissingPath | None:
    """The path that a reference in `file` names, if it is surely meant as one and cannot be found."""
    path = shapes.path_in(reference)
    if not path:
        return None
    places = tree.places(path, file)
    if not places or any(place in tree.files or place in tree.folders for place in places):
        return None
    tail = shapes.without_dots(path)
    if not shapes.fixed_part(tail) or shapes.is_placeholder(path) or shapes.is_made_by_tools(path):
        return None
    if not _is_meant_as_a_path(tree, file, reference, path) or _is_found(tree, tail):
        return None

    places += _below_its_first_folder(tree, tail)
    if any(tree.is_out_of_sight(place) for place in places):
        return None
    # Some file systems find a path in any letter case, but a teammate's may not.
    if any(tree.is_on_disk(place) for place in places) and not tree.in_any_case(tail):
        return None
    return MissingPath(tail, places)


def where_else(tree: FileTree, path: str) -> str:
    """A hint for a missing path, which names the files that it may mean."""
    if other_case := tree.in_any_case(path):
        return f"It is in another letter case: `{other_case[0]}`."
    if namesakes := tree.few_named(posixpath.basename(shapes.fixed_part(path)), _MOST_NAMED_IN_A_HINT):
        return f"That name is found at {', '.join(f'`{namesake}`' for namesake in namesakes)}."
    return "Correct the path, or remove the reference."


def _is_meant_as_a_path(tree: FileTree, file: str, reference: Reference, path: str) -> bool:
    """Much else is written with dots and slashes, so the less a name looks like a path, the more must speak for it."""
    is_file = shapes.has_extension(path)
    if reference.form == "link":
        return is_file or path.endswith("/") or _starts_in_a_folder(tree, file, path)
    if reference.form == "import":
        return is_file and (path.endswith((".md", ".mdc")) or _starts_in_a_folder(tree, file, path))
    if reference.form == "shell":
        return is_file or _starts_in_a_folder(tree, file, path)
    if path.startswith("../") and not _starts_in_a_folder(tree, file, path):
        return False
    if "/" not in shapes.without_dots(path):
        return _is_meant_as_a_name(path, reference.around)
    return _is_meant_as_a_long_path(tree, file, path, reference.around)


def _is_meant_as_a_name(path: str, around: NearbyWords) -> bool:
    """A name without a folder is more often a convention, as in "tests go in `conftest.py`", than one file."""
    name = shapes.without_dots(path)
    if path.endswith("/"):
        return wording.points_at_it(around) and not wording.may_be_no_path(around)
    if path.startswith("./") and name.endswith(".sh"):
        return True
    if not shapes.has_extension(name) or name.startswith((".", "_")):
        return False
    if _SEVERAL_WORDS.search(name):
        return wording.points_at_it(around)
    return name.endswith(".md") and wording.sends_the_reader(around)


def _is_meant_as_a_long_path(tree: FileTree, file: str, path: str, around: NearbyWords) -> bool:
    first, *rest = shapes.without_dots(path).split("/")
    starts_as_a_path = first in shapes.USUAL_FOLDERS or tree.has_folder(first)
    if shapes.has_extension(path):
        return starts_as_a_path or wording.points_at_it(around)
    if path.endswith(("/", "**")):
        return starts_as_a_path

    is_a_symbol = "." in rest[-1].lstrip(".") or path.endswith(")")
    if is_a_symbol:
        return False
    if len(rest) > 1:
        return _starts_in_a_folder(tree, file, path) or tree.has_folder(f"{first}/{rest[0]}")
    # Branches, lint rules, remote methods and MIME types are all written as two names.
    is_a_place = path.endswith("*") or wording.speaks_of_a_place(around)
    return is_a_place and not wording.may_be_no_path(around) and _starts_in_a_folder(tree, file, path)


def _starts_in_a_folder(tree: FileTree, file: str, path: str) -> bool:
    """Whether a path's first name is a folder beside `file`, or beside a folder above it."""
    start = re.match(r"(?:\.\.?/)*[^/]+(?<!\.)(?=/)", path)
    return bool(start and any(place in tree.folders for place in tree.places(start[0], file)))


def _is_found(tree: FileTree, tail: str) -> bool:
    if "*" not in tail:
        return bool(tree.ending_in(tail))
    folders = tree.ending_in(shapes.fixed_part(tail))
    # One folder may well be empty of such files for now, as a folder of unreleased changes is.
    if "**/" not in tail or "[" in tail or tail.count("*") > _MOST_STARS:
        return bool(folders)
    return any(folder in tree.files or tree.has_match(tail, folder) for folder in folders)


def _below_its_first_folder(tree: FileTree, tail: str) -> list[str]:
    """Where a short path would be. Another package's ignore file or submodule may account for it there."""
    first, _, rest = tail.partition("/")
    if not rest:
        return []
    folders = (folder for folder in tree.ending_in(first) if posixpath.basename(folder) == first)
    return [f"{folder}/{rest}" for folder in islice(folders, _MOST_FOLDERS_TRIED)]
