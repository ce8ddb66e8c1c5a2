"""`.rulefold/adopt.json`: what each run of `adopt` replaced, so that it can be undone."""

from codecs import BOM_UTF8
from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from rulefold.agents.loading import is_instruction_file
from rulefold.base.diagnostics import RulefoldError, failure
from rulefold.base.formats import load_json
from rulefold.base.text import canonical
from rulefold.files.git_merging import merged
from rulefold.files.project_files import ProjectFiles
from rulefold.files.sources import is_markdown
from rulefold.model.layout import ADOPTION_RECORD

FORMAT = 1
_IF_DAMAGED = "Restore it from git, or delete it: only `adopt --undo` needs it."
FileState = Literal["adopted", "original", "edited"]


class ReplacedFile(Struct, frozen=True):
    """A file's content around one run. It is stored as Base64, so that a search of the project finds no old text."""

    before: bytes | None
    """None for a new file."""
    after: bytes

    def state(self, content: bytes | None) -> FileState:
        if content is None:
            return "original" if self.before is None else "edited"
        if canonical(content) == canonical(self.after):
            return "adopted"
        return "original" if self.before is not None and canonical(content) == canonical(self.before) else "edited"

    def original_with(self, edited: bytes | None) -> bytes | None:
        """The file as it was, with the edits that were made since. None when they do not fit into it."""
        if self.before is None or edited is None:
            return None
        written, now = canonical(self.after), canonical(edited)
        # A line that was added at the end touches our list, which git would take for a conflict.
        last_line = written.splitlines(keepends=True)[-1] if written else b""
        appended = b""
        if last_line.startswith(b"<!--") and now.count(last_line) == 1:
            upper, _, appended = now.partition(last_line)
            now = upper + last_line
        content = merged(written, canonical(self.before), now)
        if content is None:
            return None
        if appended:
            content = content.removesuffix(b"\n") + b"\n" + appended
        if b"\r\n" in edited:
            content = content.replace(b"\n", b"\r\n")
        return BOM_UTF8 + content if edited.startswith(BOM_UTF8) else content


class AdoptionRun(Struct, frozen=True, rename="camel"):
    basis: str
    """That of its plan."""
    plan: str
    """The checksum of the plan that it was given. It is empty when it made its own."""
    kept: str
    """The fingerprints of the items that it left, with spaces between. Later runs respect these decisions."""
    files: dict[str, ReplacedFile]
    empty_folders: list[str] = []
    """Folders of the user's that were empty. Deleting our files in one must not take it away."""

    def states(self, project: ProjectFiles) -> Mapping[str, FileState]:
        return {path: file.state(project.read(path)) for path, file in self.files.items()}


class AdoptionRecord(Struct, frozen=True):
    format: int = FORMAT
    runs: list[AdoptionRun] = []
    """The oldest first."""


def load_runs(project: ProjectFiles) -> list[AdoptionRun]:
    """The recorded runs, without any last ones that the user has taken back by other means."""
    data = project.read(ADOPTION_RECORD)
    if data is None:
        return []
    at = project.at(ADOPTION_RECORD)
    try:
        record = load_json(data, AdoptionRecord, at.file)
    except RulefoldError as error:
        cause = error.diagnostics[0]
        raise failure(cause.code, project.at(ADOPTION_RECORD, cause.line), cause.message, _IF_DAMAGED) from None
    if record.format != FORMAT:
        raise failure("newer-format", at, f"this file has format {record.format}", "Upgrade rulefold.")
    # The record comes with a clone, so it is not trusted to name just any file.
    for path in (path for run in record.runs for path in run.files):
        if not is_markdown(path) and not is_instruction_file(path, project):
            raise failure("bad-value", at, f"`{path}` is no file that adopt writes", _IF_DAMAGED)
    runs = list(record.runs)
    while runs and set(runs[-1].states(project).values()) <= {"original"}:
        runs.pop()
    return runs
