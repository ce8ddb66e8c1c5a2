"""The `stale-reference` check."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rulefold.adoption.stale import shapes, wording
from rulefold.adoption.stale.commands import ShellCommand, commands_in, file_run_by, script_run_by
from rulefold.adoption.stale.paths import MissingPath, missing_path, where_else
from rulefold.adoption.stale.references import Reference, references_in
from rulefold.adoption.stale.scripts import ProjectScripts
from rulefold.adoption.stale.tree import FileTree
from rulefold.base.diagnostics import Report
from rulefold.files.project_files import ProjectFiles

_CODE = "stale-reference"
_MAKES_FILES = ("mkdir", "touch", "cp", "mv", "curl", "wget", "tar", "unzip", "clone", "worktree", "create", "init")


class _Suspect(NamedTuple):
    """A reference to a path that is not there."""

    file: str
    reference: Reference
    missing: MissingPath


def flag_stale_references(project: ProjectFiles, files: Sequence[str], report: Report) -> None:
    """Warn of each file, folder, glob and script that these instruction files name, and that the project lacks."""
    check = _StaleCheck(FileTree(project), report)
    for file in dict.fromkeys(files):
        with report.collecting():
            check.read(file)
    check.flag_paths()


class _StaleCheck:
    """Scripts are judged as they are read. Paths wait until all is read, since another sentence may explain them."""

    def __init__(self, tree: FileTree, report: Report) -> None:
        self._tree = tree
        self._report = report
        self._scripts = ProjectScripts(tree)
        self._suspects: list[_Suspect] = []
        self._passing: set[str] = set()
        """The missing paths of which some text says that they come and go."""
        self._flagged: set[tuple[str, str]] = set()

    def read(self, file: str) -> None:
        for reference in references_in(self._tree.project.text(file) or "", file):
            if reference.form == "shell" or (reference.form == "span" and " " in reference.text):
                self._read_commands(file, reference)
            else:
                self._read_path(file, reference)

    def flag_paths(self) -> None:
        suspects = [suspect for suspect in self._suspects if suspect.missing.path not in self._passing]
        ignored = self._tree.ignored({place for suspect in suspects for place in suspect.missing.places})
        for file, reference, (path, places) in suspects:
            if not ignored.isdisjoint(places):
                continue
            if reference.form == "import":
                message = f"`{reference.text}` imports `{shapes.path_in(reference)}`, which does not exist"
            else:
                message = f"`{reference.text}` {'matches no file' if '*' in path else 'does not exist'}"
            self._flag(file, reference.line, path, message, where_else(self._tree, path))

    def _read_path(self, file: str, reference: Reference) -> None:
        missing = missing_path(self._tree, file, reference)
        if not missing:
            return
        # A link or an import is there to be followed, whatever its sentence is about.
        if reference.form in ("span", "shell"):
            if wording.comes_and_goes(reference.around):
                self._passing.add(missing.path)
            if wording.need_not_exist(reference.around) or wording.illustrates(reference.around):
                return
        self._suspects.append(_Suspect(file, reference, missing))

    def _read_commands(self, file: str, reference: Reference) -> None:
        for command in self._commands_run_here(file, reference):
            line = reference.line + command.line
            around = reference.around._replace(before=reference.around.before + command.remark)
            if path := file_run_by(command):
                self._read_path(file, Reference("shell", path, line, around))
            call = script_run_by(command)
            if call and (manifest := self._scripts.lacking(call, file)) and not wording.need_not_exist(around):
                message = f"`{command.written}` runs `{call.name}`, which {manifest} does not define"
                hint = "Correct the command, or remove it."
                self._flag(file, line, f"{manifest} {call.name}", message, hint)

    def _commands_run_here(self, file: str, reference: Reference) -> Iterator[ShellCommand]:
        """A block's commands, until one of them makes files or leaves for a folder that the project does not have."""
        for command in commands_in(reference.text):
            if any(word in _MAKES_FILES for word in command.words[:2]):
                return
            yield command
            if command.words[0] == "cd" and command.words[1:]:
                folder = shapes.without_dots(command.words[1])
                if folder and not self._tree.has_folder(folder):
                    return

    def _flag(self, file: str, line: int, subject: str, message: str, hint: str) -> None:
        if (file, subject) not in self._flagged:
            self._flagged.add((file, subject))
            self._report.warning(_CODE, self._tree.project.at(file, line), message, hint)
