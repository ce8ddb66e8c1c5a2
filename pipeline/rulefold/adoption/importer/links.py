"""Keep an original's links alive in the rules that it becomes.

A rule is read from its source, from each installed skill and from the agents' own files, which all stand at different
depths. Only an address from the project's root, such as `/pkg/NOTES.md`, is true in all of them.
"""

import os
import posixpath
from collections.abc import Mapping, Sequence
from urllib.parse import unquote

from rulefold.base.diagnostics import Position
from rulefold.base.text import encode_link, is_external
from rulefold.files.project_files import ProjectFiles
from rulefold.markdown.blocks import parse_document
from rulefold.model.document import Link

_FROM_THE_ROOT = "mdc:"  # how `.mdc` files link to the project's files


def with_links_from_the_root(body: str, at: Position, folders: Sequence[str], project: ProjectFiles) -> str:
    """The text with each link to a file of the project starting at the root. It is looked for in `folders` first."""

    def from_the_root(link: Link) -> str | None:
        written = link.destination.removeprefix(_FROM_THE_ROOT)
        address, hash_sign, fragment = written.partition("#")
        address, question_mark, query = address.partition("?")
        if link.wiki or not address or is_external(address):
            return None
        starts = [*folders, ""] if written == link.destination else ["", *folders]
        for folder in starts:
            path = posixpath.normpath(posixpath.join(folder, unquote(address)))
            if _exists(path, project):
                return f"/{encode_link(path)}{question_mark}{query}{hash_sign}{fragment}"
        return None

    return "\n".join(parse_document(body, "", at).relinked(from_the_root))


def with_links_between_rules(body: str, at: Position, own_file: str, by_anchor: Mapping[str, tuple[str, bool]]) -> str:
    """The text with each in-page link leading to the rule file that now holds its target.

    `by_anchor` has that file's name, and whether the anchor is the rule's title and so no longer in its text.
    """

    def to_a_rule(link: Link) -> str | None:
        if not link.destination.startswith("#"):
            return None
        file, is_title = by_anchor.get(unquote(link.destination[1:]).lower(), (own_file, False))
        if is_title:
            return encode_link(file)
        return None if file == own_file else encode_link(file) + link.destination

    return "\n".join(parse_document(body, "", at).relinked(to_a_rule)) if "#" in body else body


def _exists(path: str, project: ProjectFiles) -> bool:
    is_inside = "\0" not in path and path.partition("/")[0] != ".." and project.real(path) is not None
    return is_inside and os.path.exists(project.root / path)
