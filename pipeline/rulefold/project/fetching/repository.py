"""Running the user's git on a repository that is not the project's, and whose config is not trusted."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from rulefold.base.diagnostics import Position, RulefoldError, failure
from rulefold.files.git import git, read_blobs

# Inside a git hook, these point at the project's repository.
_OF_ANOTHER_REPOSITORY = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_CONFIG"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE"),
    *("GIT_PREFIX", "GIT_INTERNAL_SUPER_PREFIX", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_REPLACE_REF_BASE"),
)
_VARIABLES = {
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_NO_LAZY_FETCH": "1",
    "LANGUAGE": "en",  # failures are told apart by their messages
}
_OPTIONS = (
    *("-c", "core.fsmonitor=false"),
    *("-c", f"core.hooksPath={os.devnull}"),
    *("-c", "protocol.ext.allow=never"),
    *("-c", "gc.auto=0"),
    *("-c", "maintenance.auto=false"),
)


@dataclass(frozen=True)
class ForeignRepository:
    """A folder to run git in, and the variables that it is run with."""

    folder: Path
    variables: Mapping[str, str] = field(default_factory=dict)

    def run(self, *arguments: str) -> bytes:
        return git(self.folder, *_OPTIONS, *arguments, env=self._environment())

    def ask(self, *arguments: str) -> str | None:
        """What git prints, or None if it refuses."""
        try:
            return os.fsdecode(self.run(*arguments)).removesuffix("\n")
        except RulefoldError:
            return None

    def commit_of(self, revision: str) -> str:
        """The full id of a commit. It is empty if the revision names none."""
        return self.ask("rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}") or ""

    def blobs(self, ids: Mapping[str, str]) -> dict[str, bytes]:
        return read_blobs(self.folder, ids, self._environment()) if ids else {}

    @contextmanager
    def started(self, *arguments: str, errors: IO[bytes] | None = None) -> Iterator[subprocess.Popen[bytes]]:
        """A running git, which is stopped if the block ends first. It keeps the terminal, to ask for a password."""
        with subprocess.Popen(
            ["git", "-C", str(self.folder), *_OPTIONS, *arguments],
            env=self._environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors or subprocess.DEVNULL,
        ) as process:
            try:
                yield process
            finally:
                process.terminate()

    def _environment(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if name not in _OF_ANOTHER_REPOSITORY}
        return {**inherited, **_VARIABLES, **self.variables}


def has_git() -> bool:
    return shutil.which("git") is not None


def require_git(url: str) -> None:
    if not has_git():
        raise failure(
            "no-git", Position(url), "reading this source needs git, which is not on the PATH", "Install git."
        )


def local_repository(folder: Path) -> ForeignRepository:
    """The repository around a folder. It may reach no remote, since its config would choose the command for that."""
    return ForeignRepository(folder, {"GIT_ALLOW_PROTOCOL": "none"})


@contextmanager
def temporary_repository(hash_name: str = "sha1") -> Iterator[ForeignRepository]:
    """An empty bare repository, without the user's templates."""
    # The helper of a stopped fetch writes a moment longer. It may get in the way of a first removal, and given a full
    # path, it would make the folder anew.
    made = tempfile.TemporaryDirectory(prefix="rulefold-", ignore_cleanup_errors=True)
    try:
        with made:
            repository = ForeignRepository(Path(made.name).absolute(), {"GIT_DIR": ".", "GIT_DEFAULT_HASH": hash_name})
            repository.run("init", "--quiet", "--bare", "--template=")
            yield repository
    finally:
        made.cleanup()
