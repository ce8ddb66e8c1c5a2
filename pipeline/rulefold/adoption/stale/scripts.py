"""Whether a project defines a script, in a `package.json`, a Makefile or a justfile."""

import json
import posixpath
import re
from typing import NamedTuple

from rulefold.adoption.stale.commands import ScriptCall
from rulefold.adoption.stale.shapes import is_placeholder
from rulefold.adoption.stale.tree import FileTree, folders_above
from rulefold.base.diagnostics import RulefoldError

_MANIFEST_NAMES = {"make": ("Makefile", "GNUmakefile"), "just": ("justfile", ".justfile")}
_SCRIPT_NAME = re.compile(r"[A-Za-z][\w:-]*(?<![:-])")
_STANDS_FOR_ANY = ("script", "command", "cmd", "target", "task", "recipe", "name")
# No list of programs can be whole, so a name that may be one must be named as scripts are.
_NAMED_AS_A_SCRIPT = re.compile(
    r""".*:.* | (?: build | test | tests | lint | dev | start | format | fmt | check | typecheck | type-check | e2e
    | generate | watch | preview | fix | coverage | docs | migrate | seed | validate | verify | compile )(?:-.*)?""",
    re.VERBOSE,
)
_BUILT_IN = (("yarn", "check"), ("yarn", "generate-lock-entry"), ("pnpm", "docs"))
_MAKE_RULE = re.compile(r"(?m)^(?!\t)([^:=#\n]++)::?+(?!=)")
_MAKE_HAS_MORE = re.compile(r"(?m)^ *+(?:[-s]?include\s|\.DEFAULT\s*:)|\$[({]eval\b")
_JUST_RECIPE = re.compile(r"(?m)^(?:alias\s++|@)?([\w-]++)")
_JUST_HAS_MORE = re.compile(r"(?m)^(?:import|mod|set\s++fallback)\b")


class _Definitions(NamedTuple):
    """What one manifest defines."""

    scripts: frozenset[str] = frozenset()
    is_whole: bool = False
    """False where it could not be read, or may get further scripts from elsewhere."""
    package: str = ""
    programs: frozenset[str] = frozenset()


class ProjectScripts:
    """Reads each kind of manifest when a command first asks for it."""

    def __init__(self, tree: FileTree) -> None:
        self._tree = tree
        self._manifests: dict[str, dict[str, _Definitions]] = {}

    def lacking(self, call: ScriptCall, file: str) -> str | None:
        """The manifest that should define a script that `file` calls, and surely does not."""
        if not _SCRIPT_NAME.fullmatch(call.name) or call.name in _STANDS_FOR_ANY or is_placeholder(call.name):
            return None
        manifests = self._read(call.runner)
        if call.may_be_a_program and not _is_surely_a_script(call, manifests):
            return None

        asked = self._asked(call, file, manifests)
        if not asked or not all(manifests[path].is_whole for path in asked):
            return None
        # Without a `cd` or a filter, the prose may have said where to run it. Yarn shares names with a colon.
        is_exact = (call.package or call.folder) and not (call.runner == "yarn" and ":" in call.name)
        if any(call.name in manifests[path].scripts for path in (asked if is_exact else manifests)):
            return None
        if not is_exact and not all(found.is_whole or found.scripts for found in manifests.values()):
            return None
        is_a_file = any(self._tree.is_on_disk(posixpath.join(posixpath.dirname(path), call.name)) for path in asked)
        return None if is_a_file and call.runner in ("make", "bun") else asked[0]

    def _asked(self, call: ScriptCall, file: str, manifests: dict[str, _Definitions]) -> list[str]:
        """The manifests that the command may read, the nearest first."""
        if call.package:
            by_name = [
                path
                for path, found in manifests.items()
                if call.package in (found.package, found.package.split("/")[-1])
            ]
            if by_name:
                return by_name
        elif not call.folder:
            return _in_folders(list(folders_above(file)), manifests)
        return _in_folders(self._tree.places(call.package or call.folder, file), manifests)

    def _read(self, runner: str) -> dict[str, _Definitions]:
        names = _MANIFEST_NAMES.get(runner, ("package.json",))
        if names[0] not in self._manifests:
            paths = [path for name in names for path in self._tree.named(name) if path not in self._tree.folders]
            self._manifests[names[0]] = {path: self._definitions(runner, path) for path in paths}
        return self._manifests[names[0]]

    def _definitions(self, runner: str, path: str) -> _Definitions:
        try:
            text = self._tree.project.text(path)
        except (RulefoldError, OSError):
            text = None
        if not text:
            return _Definitions()
        if runner == "make":
            return _makefile(text)
        if runner == "just":
            return _Definitions(frozenset(_JUST_RECIPE.findall(text)), not _JUST_HAS_MORE.search(text))
        return _package(text)


def _in_folders(folders: list[str], manifests: dict[str, _Definitions]) -> list[str]:
    return [path for folder in folders for path in manifests if posixpath.dirname(path) == folder]


def _is_surely_a_script(call: ScriptCall, manifests: dict[str, _Definitions]) -> bool:
    if (call.runner, call.name) in _BUILT_IN or not _NAMED_AS_A_SCRIPT.fullmatch(call.name):
        return False
    return not any(call.name in found.programs for found in manifests.values())


def _makefile(text: str) -> _Definitions:
    rules = _MAKE_RULE.findall(text.replace("\\\n", " "))
    targets = frozenset(target for rule in rules for target in rule.split())
    has_patterns = any("%" in target or "$" in target for target in targets)
    return _Definitions(targets, not has_patterns and not _MAKE_HAS_MORE.search(text))


def _package(text: str) -> _Definitions:
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        return _Definitions()
    if not isinstance(fields, dict):
        return _Definitions()

    def keys(field: str) -> list[str]:
        return list(fields[field]) if isinstance(fields.get(field), dict) else []

    packages = [*keys("dependencies"), *keys("devDependencies"), *keys("bin")]
    programs = frozenset(name.rpartition("/")[2].removesuffix("-cli") for name in packages)
    return _Definitions(frozenset(keys("scripts")), True, str(fields.get("name", "")), programs)
