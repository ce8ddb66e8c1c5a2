"""Whether a project defines the script that a command runs."""

import posixpath
import re
from collections.abc import Iterable
from functools import cached_property

from rulefold.adoption.stale.commands import ScriptCall
from rulefold.adoption.stale.manifests import ScriptManifest, manifest_names, read_manifest
from rulefold.adoption.stale.shapes import is_placeholder
from rulefold.adoption.stale.tree import FileTree, folders_above
from rulefold.base.diagnostics import RulefoldError

_SCRIPT_NAME = re.compile(r"[A-Za-z][\w:-]*(?<![:-])")
_NO_SCRIPTS = ("script", "command", "cmd", "target", "task", "recipe", "name", "env", "sure", "it", "changes")
_USUAL_SCRIPT = re.compile(
    r"""(?: build | test | tests | lint | dev | start | format | fmt | check | typecheck | type-check | e2e | generate
    | watch | preview | fix | coverage | migrate | seed | validate | verify | compile )(?:-.*)?""",
    re.VERBOSE,
)
_BUILT_IN = frozenset(
    """access add adduser approve-builds audit autoclean bin bugs cache cat-file cat-index catalog clean clean-install
    completion config constraints create dedupe deploy deprecate dist-tag dlx docs doctor exec explain fetch find-hash
    generate-lock-entry global help ignored-builds import info init install install-test licenses link list login logout
    node outdated owner pack patch patch-commit patch-remove peers plugin policies prefix profile prune publish rebuild
    recursive remove restart root run run-script runtime search self-update server setup stage store team token
    uninstall unlink unplug unpublish update upgrade upgrade-interactive version versions view whoami why workspace
    workspaces""".split()  # noqa: SIM905
)
_LONGEST_ABBREVIATION = 4  # programs such as `tsc` and `ng` do not resemble their packages' names
_DEEPEST_PACKAGE = 2  # folders; a manifest that is deeper and cannot be read is likely a template or a fixture


class ProjectScripts:
    """Reads each manifest when a command first needs it."""

    def __init__(self, tree: FileTree) -> None:
        self._tree = tree
        self._paths: dict[str, dict[str, str]] = {}
        self._manifests: dict[str, ScriptManifest] = {}

    def lacking(self, call: ScriptCall, file: str) -> str | None:
        """The manifest that should define a script that `file` calls, and surely does not."""
        if not _SCRIPT_NAME.fullmatch(call.name) or call.name in _NO_SCRIPTS or is_placeholder(call.name):
            return None
        if call.may_be_a_program and (call.name in _BUILT_IN or (call.runner, call.name) == ("yarn", "check")):
            return None
        asked = self._asked(call, file)
        if not asked or any(self._may_define(call, path) for path in asked):
            return None

        # Without a `cd` or a filter, the prose may have said where to run it. Yarn shares names with a colon.
        is_exact = (call.package or call.folder) and not (call.runner == "yarn" and ":" in call.name)
        if not is_exact and self._is_defined_elsewhere(call):
            return None
        if call.may_be_a_program and self._may_be_installed(call.name):
            return None
        return asked[0]

    def _asked(self, call: ScriptCall, file: str) -> list[str]:
        """The manifests that the command may read, the nearest first."""
        by_folder = self._by_folder(call.runner)
        folders: Iterable[str] = folders_above(file)
        if call.package and call.package in self._packages:
            return self._packages[call.package]
        if call.package or call.folder:
            folders = self._tree.places(call.package or call.folder, file)
        return [by_folder[folder] for folder in folders if folder in by_folder]

    def _may_define(self, call: ScriptCall, path: str) -> bool:
        manifest = self._manifest(call.runner, path)
        if call.name in manifest.scripts or not manifest.is_whole:
            return True
        takes_files = call.runner in ("make", "bun")
        return takes_files and self._tree.is_on_disk(posixpath.join(posixpath.dirname(path), call.name))

    def _is_defined_elsewhere(self, call: ScriptCall) -> bool:
        for path in self._by_folder(call.runner).values():
            manifest = self._manifest(call.runner, path)
            if call.name in manifest.scripts or (not manifest.is_whole and path.count("/") <= _DEEPEST_PACKAGE):
                return True
        return False

    def _may_be_installed(self, name: str) -> bool:
        """Whether a name may be that of a dependency's program. Only the dependency itself could say for sure."""
        if ":" in name:
            return False
        if _USUAL_SCRIPT.fullmatch(name):
            return name in self._program_words and "-" in name
        words = (name, name.partition("-")[0])
        is_hinted_at = any(word in self._program_words or f"{word}s" in self._program_words for word in words)
        return is_hinted_at or len(name) <= _LONGEST_ABBREVIATION or self._tree.ending_in(f"bin/{name}") != []

    @cached_property
    def _program_words(self) -> set[str]:
        """The names of all dependencies and their parts, and the programs that scripts start."""
        words: set[str] = set()
        for path in self._by_folder("npm").values():
            manifest = self._manifest("npm", path)
            words.update(re.findall(r"(?<!run )(?<!pnpm )(?<!yarn )(?<![\w:-])[\w-]+", manifest.commands))
            for dependency in manifest.dependencies:
                words.update(re.split("[@/]", dependency), re.split("[@/.-]", dependency))
        return words

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        """The manifests by their package's name, with and without its scope."""
        by_name: dict[str, list[str]] = {}
        for path in self._by_folder("npm").values():
            package = self._manifest("npm", path).package
            for name in {package, package.rpartition("/")[2]}:
                by_name.setdefault(name, []).append(path)
        return by_name

    def _by_folder(self, runner: str) -> dict[str, str]:
        """The path of each manifest of a runner, by its folder."""
        if runner not in self._paths:
            endings = tuple(f"/{name}" for name in manifest_names(runner))
            paths = [path for path in self._tree.project.paths if f"/{path}".lower().endswith(endings)]
            self._paths[runner] = {posixpath.dirname(path): path for path in paths}
        return self._paths[runner]

    def _manifest(self, runner: str, path: str) -> ScriptManifest:
        if path not in self._manifests:
            try:
                self._manifests[path] = read_manifest(runner, self._tree.project.text(path) or "")
            except (RulefoldError, OSError):
                self._manifests[path] = ScriptManifest()
        return self._manifests[path]
