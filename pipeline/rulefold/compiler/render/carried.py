"""Which files of a rulebook a build carries along, and to which paths: scripts, pictures, pages of background."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from rulefold.base.diagnostics import Position, Report
from rulefold.files.sources import is_markdown, may_hold_secrets
from rulefold.model import layout
from rulefold.model.agents import nested_file_names
from rulefold.model.skill import Skill

_ASIDE = "files"  # the folder for those that cannot keep their own paths
_GENERATED_FOLDERS = (layout.RULES, layout.CONTRACTS, layout.INDEXES)
_GENERATED_FILES = (
    *(layout.ROUTER, layout.INDEX, layout.ROUTING, layout.ROUTES),
    *(layout.GUIDE, layout.NOTES, layout.DISABLED),
)
# An agent would load a carried file of one of these names unasked, or take it for another skill.
_LOADED_BY_NAME = {name.lower() for name in (*nested_file_names(), layout.ROUTER)}
_FOLDERS_OF_THE_SPECIFICATION = ("scripts/", "assets/", "agents/")
_FOLDERS_OF_MATERIAL = ("scripts/", "assets/", "templates/")
_PATH = re.compile(r"[\w./-]+")
# A name beside a slash, or alone in quotes.
_PART_OF_A_PATH = re.compile(rb"""(?<=[/"'])[\w.-]++(?![^\s/"'])|(?<![\w.-])[\w.-]++(?=/)""")


class CarriedFile(NamedTuple):
    """One source file of a skill."""

    skill: str
    source: str


def without_secrets(skill: Skill, report: Report) -> Skill:
    """A rulebook of the team's own, less files such as `.env`. Outputs are committed and copied more freely."""
    if skill.upstream or not skill.rules:
        return skill
    files = dict(skill.files)
    for path in skill.files:
        if "/." not in f"/{path}":
            continue  # only hidden files are at issue
        names = path.split("/")
        depth = next((depth for depth, name in enumerate(names, 1) if may_hold_secrets(name)), None)
        if depth:
            at = Position(posixpath.join(skill.location, *names[:depth]))
            report.note("left-out", at, "left out, since such a file often holds secrets")
            del files[path]
    return replace(skill, files=files)


def files_to_keep(skill: Skill, handbook_name: str, report: Report) -> Iterator[CarriedFile]:
    """The files that are carried even if no page links to them.

    An author who wrote a SKILL.md meant the whole folder to be installed. Another folder may hold drafts too.
    """
    named = files_named_in(skill.guide.lines, skill) if skill.guide else set()
    if skill.has_own_page:
        named |= _inputs_of_scripts(skill)
    for path in skill.files:
        is_compiled = path in skill.inputs or path.lower() == layout.SCENARIOS
        if is_compiled and (path not in named or is_another_handbook(path, handbook_name)):
            continue
        if not skill.has_own_page:
            if path.lower().startswith(_FOLDERS_OF_THE_SPECIFICATION):
                yield CarriedFile(skill.name, path)
        elif is_another_handbook(path, handbook_name):
            message = f"not installed: agents would load it unasked, and {handbook_name} has all the rules"
            report.note("not-installed", Position(f"{skill.location}/{path}"), message)
        else:
            yield CarriedFile(skill.name, path)


def _inputs_of_scripts(skill: Skill) -> set[str]:
    """The compiled sources that a script may read, since it names them or their folder.

    Under `rules/`, a script finds the full rules instead. A withdrawn rule's file is not among them.
    """
    names: set[str] = set()
    for path, data in skill.files.items():
        if path.lower().startswith("scripts/") or path in skill.executable:
            names.update(name.decode() for name in _PART_OF_A_PATH.findall(data))
    names = {name for name in names if name.lower() not in (*_GENERATED_FOLDERS, layout.ROUTER.lower())}
    withdrawn = {rule.source for rule in skill.withdrawn.values()}
    return {path for path in skill.inputs - withdrawn if path.partition("/")[0] in names}


def files_named_in(lines: Iterable[str], skill: Skill) -> set[str]:
    """The files of a skill that a text names by their paths, other than its rules and its SKILL.md."""
    paths = set()
    for line in lines:
        for word in _PATH.findall(line):
            word = word.rstrip(".")
            if "." in word or "/" in word:  # any other word is more likely prose
                # Authors also start from the skill's folder, as in `{baseDir}/a.md` or `skills/db/a.md`.
                paths.add(word.removeprefix("./").removeprefix("/"))
                paths.add(f"/{word}".partition(f"/{skill.name}/")[2])
    paths -= {rule.body.path for rule in skill.rules}
    paths -= {withdrawn.source for withdrawn in skill.withdrawn.values()}
    return {path for path in paths if path in skill.files and path.lower() != layout.ROUTER.lower()}


def moved_files(lines: Iterable[str], skill: Skill, handbook_name: str) -> dict[str, str]:
    """The path in the build of each file that a text names, and that an agent would not find under that name."""
    moved = {}
    for source in sorted(files_named_in(lines, skill) - {layout.INDEX}):  # the new index serves for the author's
        is_left_out = is_another_handbook(source, handbook_name)
        path = handbook_name if is_left_out else carried_path(skill, source, handbook_name)
        if path != source:
            moved[source] = path
    return moved


def is_another_handbook(path: str, handbook_name: str) -> bool:
    """Beside rule files, such a page is nearly always a copy of them all, which would outlive an override."""
    return path.lower() in (*_LOADED_BY_NAME, "handbook.md", handbook_name.lower()) and path != layout.ROUTER


def is_material(path: str) -> bool:
    """Whether a file is there to be run, copied or filled in, so that its path and each of its bytes count."""
    return path.lower().startswith(_FOLDERS_OF_MATERIAL)


def carried_path(skill: Skill, source: str, handbook_name: str) -> str:
    """A file's path in the built skill. Where that can be, it is the same, so that prose which names it stays true."""
    if skill.has_own_page and is_material(source):
        return source
    if posixpath.basename(source).lower() in _LOADED_BY_NAME:
        return f"{_ASIDE}/{source.removesuffix('.md')}.linked.md"
    if _is_in_the_way(skill, source, handbook_name):
        return f"{_ASIDE}/{source}"
    return source


def _is_in_the_way(skill: Skill, path: str, handbook_name: str) -> bool:
    """Whether a file could pass for a generated one, or would take the place of a generated file or folder."""
    top, slash, _ = path.casefold().partition("/")
    is_named_like_a_file = top in map(str.casefold, (*_GENERATED_FILES, handbook_name))
    if slash:
        return is_named_like_a_file or (top in _GENERATED_FOLDERS and is_markdown(path))
    if top in _GENERATED_FOLDERS:
        return True
    if skill.has_own_page:  # whose instructions and scripts may name the file
        return is_named_like_a_file
    return is_markdown(path) or path == layout.ROUTING
