"""Whether a reference claims that a file, folder or glob is there, and it is not."""

import posixpath
import re
from typing import NamedTuple

from rulefold.adoption.stale import shapes, wording
from rulefold.adoption.stale.references import Reference
from rulefold.adoption.stale.tree import FileTree

_SEVERAL_WORDS = re.compile(r"[^\W_][_-][^\W_]|[a-z][A-Z]|^[A-Z]{3,}\.")
_MOST_NAMED_IN_A_HINT = 3


class MissingPath(NamedTuple):
    """A path that is not there. It is stale unless git ignores one of the places where it could be."""

    path: str
    places: list[str]


def missing_path(tree: FileTree, file: str, reference: Reference) -> MissingPath | None:
    """The path that a reference in `file` names, if it is surely meant as one and cannot be found."""
    path = shapes.path_in(reference)
    if not path or shapes.is_placeholder(path) or shapes.is_made_by_tools(path):
        return None
    tail = shapes.without_dots(path)
    places = tree.places(path, file)
    if not shapes.fixed_part(tail) or not places or not _is_meant_as_a_path(tree, file, reference, path):
        return None
    if _is_found(tree, tail) or any(tree.is_out_of_sight(place) for place in places):
        return None
    places += _below_its_first_folder(tree, tail)
    if any(tree.is_out_of_sight(place) for place in places):
        return None
    if any(tree.is_on_disk(place) for place in places) and not _is_a_slip_of_case(tree, tail):
        return None
    return MissingPath(tail, places)


def where_else(tree: FileTree, path: str) -> str:
    """A hint for a missing path, which names the files that it may mean."""
    if other_case := tree.in_another_case(path):
        return f"It is in another letter case: `{other_case[0]}`."
    namesakes = tree.named(posixpath.basename(shapes.fixed_part(path)))
    if 0 < len(namesakes) <= _MOST_NAMED_IN_A_HINT:
        return f"That name is found at {', '.join(f'`{namesake}`' for namesake in sorted(namesakes))}."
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

    tail = shapes.without_dots(path)
    first, _, rest = tail.partition("/")
    if path.startswith("../") and not _starts_in_a_folder(tree, file, path):
        return False
    if not rest and path.endswith("/"):
        return wording.points_at_it(reference.around) and not wording.may_be_no_path(reference.around)
    if not rest:
        is_particular = is_file and not first.startswith((".", "_")) and bool(_SEVERAL_WORDS.search(first))
        return is_particular and wording.points_at_it(reference.around)
    if is_file:
        return first in shapes.USUAL_FOLDERS or tree.has_folder(first) or wording.points_at_it(reference.around)
    if wording.may_be_no_path(reference.around) and rest.count("/") == 0:
        return False
    if path.endswith(("/", "*")):
        return first in shapes.USUAL_FOLDERS or tree.has_folder(first)
    is_a_symbol = "." in posixpath.basename(path).lstrip(".") or path.endswith(")")
    return not is_a_symbol and _starts_in_a_folder(tree, file, path)


def _starts_in_a_folder(tree: FileTree, file: str, path: str) -> bool:
    """Whether a path's first name is a folder beside `file`, or beside a folder above it."""
    start = re.match(r"(?:\.\.?/)*[^/]+(?<!\.)(?=/)", path)
    return bool(start and any(place in tree.folders for place in tree.places(start[0], file)))


def _is_found(tree: FileTree, tail: str) -> bool:
    if "*" not in tail:
        return bool(tree.ending_in(tail))
    if not tree.ending_in(shapes.fixed_part(tail)):
        return False
    # One folder may well be empty of such files for now, as a folder of unreleased changes is.
    if "**/" not in tail or "[" in tail:
        return True
    return tree.has_match(tail)


def _below_its_first_folder(tree: FileTree, tail: str) -> list[str]:
    """Where a short path would be. Another package's ignore file or submodule may account for it there."""
    first, _, rest = tail.partition("/")
    return [f"{folder}/{rest}" for folder in tree.ending_in(first)[:50]] if rest else []


def _is_a_slip_of_case(tree: FileTree, tail: str) -> bool:
    """Some file systems find a path in any letter case, but a teammate's may not."""
    return bool(tree.in_another_case(tail))
