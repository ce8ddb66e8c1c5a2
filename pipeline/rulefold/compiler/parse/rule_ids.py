"""The id of each rule file. It is the file's name, with its subfolder in front where the name alone is ambiguous."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence

from rulefold.base.text import slug
from rulefold.files.sources import is_mdx
from rulefold.model.layout import rule_id_of

_PAGE_OF_ITS_FOLDER = "index"


def rule_ids(paths: Sequence[str]) -> dict[str, str]:
    """The ids by path. Those that are still equal are reported when the skill is checked."""
    ids = {path: rule_id_of(path) for path in paths}
    namesakes: dict[str, list[str]] = defaultdict(list)
    for path, rule_id in ids.items():
        namesakes[rule_id.casefold()].append(path)

    for name, group in namesakes.items():
        if len(group) > 1:
            for path in _needing_their_folder(name, group):
                ids[path] = f"{slug(subfolder_of(path))}-{ids[path]}".removeprefix("-")
    return ids


def subfolder_of(path: str) -> str:
    """For `rules/db/sql/joins.md`, this is `db/sql`."""
    return "/".join(path.split("/")[1:-1])


def _needing_their_folder(name: str, namesakes: Sequence[str]) -> Sequence[str]:
    """Which of the files of one name are told apart by their subfolders.

    A rule at the top with one namesake below it is more likely a file that was copied and not moved, so none is.
    """
    mdx_pages = [path for path in namesakes if is_mdx(path)]
    if len(mdx_pages) == len(namesakes) - 1:
        return mdx_pages  # the one Markdown file keeps its id
    subfolders = {posixpath.dirname(path) for path in namesakes if subfolder_of(path)}
    return namesakes if len(subfolders) > 1 or name == _PAGE_OF_ITS_FOLDER else ()
