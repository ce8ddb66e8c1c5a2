"""A handbook on disk, and the skill folder that it becomes."""

from pathlib import Path

from rulefold.base.formats import dump_json
from rulefold.compiler.split.handbook import Split
from rulefold.files.sources import read_file
from rulefold.model.layout import rule_id_of


class Beside:
    """The files in a handbook's folder, looked up only when a link asks for one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()

    def __contains__(self, path: object) -> bool:
        try:
            file = (self.folder / str(path)).resolve()
            is_visible = not any(part.startswith(".") for part in str(path).split("/"))
            return is_visible and file.is_relative_to(self.folder) and file.is_file()
        except (OSError, RuntimeError, ValueError):  # a link need not be a possible path
            return False

    def read(self, path: str) -> bytes:
        return read_file(self.folder / path)


def skill_files(split: Split) -> dict[str, bytes]:
    """The editable sources. Candidate edges are written as a comment, for the author to take or leave."""
    files = {"metadata.json": dump_json(split.metadata)} if split.metadata else {}
    for path, (text, _) in split.files.items():
        header, closing, body = text.partition("\n---\n")
        candidates = split.review_candidates.get(rule_id_of(path)) if path in split.rule_paths else None
        if candidates and "\nreviewWith:" not in header and "\nrequiresSelected:" not in header:
            header += f"\n# reviewWith: {', '.join(candidates)}"
        files[path] = (header + closing + body).encode()
    return files
