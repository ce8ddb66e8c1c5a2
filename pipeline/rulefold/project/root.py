"""The project root: found once, by looking upwards from the working folder."""

import os
from dataclasses import dataclass
from pathlib import Path, PurePath

from msgspec.structs import replace

from rulefold.base.diagnostics import RulefoldError
from rulefold.base.settings import FILE_NAME, Settings, load_settings
from rulefold.files.sources import evidently_holds_skills
from rulefold.model import layout

_DEFAULTS = Settings()


@dataclass(frozen=True)
class Workplace:
    """The folder in which the user stands, and the root of the project around it. Both are absolute."""

    working_folder: Path
    root: Path

    @classmethod
    def here(cls) -> "Workplace":
        working_folder = Path.cwd()
        return cls(working_folder, find_root(working_folder))

    def in_project(self, named: Path) -> "Workplace":
        """The same for a project that the user named. Unless they stand inside it, paths are read from its root."""
        root = Path(os.path.abspath(self.root / named))
        return Workplace(self.working_folder if self.working_folder.is_relative_to(root) else root, root)

    def from_root(self, typed: str | os.PathLike[str]) -> Path:
        """A path that was typed in the working folder, as one that leads to the same place from the root."""
        if self.working_folder == self.root or os.path.isabs(typed):
            return Path(typed)
        return Path(os.path.relpath(self.working_folder / typed, self.root))

    def project_file(self, typed: str) -> str:
        """The name that globs are matched against, for a file that need not exist yet.

        It is read from the working folder, as git does. Diffs and agents give paths from the root, so it is read
        from there when more of it exists that way.
        """
        path = PurePath(typed.replace("\\", "/"))
        is_from_root = _existing_parts(self.root, path) > _existing_parts(self.working_folder, path)
        start = self.root if is_from_root and ".." not in path.parts else self.working_folder
        return PurePath(os.path.relpath(start / path, self.root)).as_posix()

    def settings_from_working_folder(self) -> Settings:
        """The root's settings, for a caller that stays in the working folder: their folders lead there from it."""
        if self.working_folder == self.root:
            return load_settings()
        up = Path(os.path.relpath(self.root, self.working_folder))
        settings = load_settings(up / FILE_NAME)
        return replace(settings, skills=(up / settings.skills).as_posix(), out=(up / settings.out).as_posix())


def find_root(start: Path) -> Path:
    """The nearest folder, from `start` upwards, that is a rulefold project.

    Without one, it is the top of the git repository, and outside a repository it is `start`.
    """
    folders = _folders_upwards(start)
    for index, folder in enumerate(folders):
        if (folder / FILE_NAME).is_file() or (folder / layout.SYNC_RECORD).is_file():
            return folder
        if _has_own_skills(folder, above=folders[index + 1 :]):
            return folder
    has_loose_skills = any((start / _DEFAULTS.skills).glob("**/*.md")) and not start.name.startswith(".")
    if not has_loose_skills and (folders[-1] / ".git").exists():
        return folders[-1]
    return start


def _folders_upwards(start: Path) -> list[Path]:
    """Up to the top of the repository. The home folder holds one person's own agent files, so it is never reached."""
    home = Path(os.path.realpath(os.path.expanduser("~")))
    folders = [start]
    for parent in start.parents:
        if folders[-1] == home or parent == home or (folders[-1] / ".git").exists():
            break
        folders.append(parent)
    return folders


def _has_own_skills(folder: Path, above: list[Path]) -> bool:
    """Whether a folder has sources or a build under the default names, and no project above says that they are its."""
    if folder.name.startswith("."):  # such as an agent's folder, with installed skills
        return False
    skills, out = folder / _DEFAULTS.skills, folder / _DEFAULTS.out
    if not evidently_holds_skills(skills) and not any(out.glob(f"*/{layout.ROUTING}")):
        return False
    for outer in above:
        try:
            settings = load_settings(outer / FILE_NAME)
        except RulefoldError:
            return False  # that project is the root then, and its faulty settings are reported
        for named in (outer / settings.skills, outer / settings.out):
            if any(named.resolve().is_relative_to(own) for own in (skills, out)):
                return False
    return True


def _existing_parts(start: Path, path: PurePath) -> int:
    """How many of a path's leading parts exist below `start`."""
    for count in range(len(path.parts)):
        if not os.path.lexists(start.joinpath(*path.parts[: count + 1])):
            return count
    return len(path.parts)
