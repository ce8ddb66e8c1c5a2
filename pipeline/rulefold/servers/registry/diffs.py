"""What changed in a file, as text for a reviewer."""

import difflib

from rulefold.base.text import as_text

_MAX_COMPARED_LINES = 10_000  # of both sides together; difflib is quadratic, so past this a file is shown as replaced


def diff_file(path: str, old: bytes | None, new: bytes | None) -> str:
    """A unified diff, or one line where there is none to show. None stands for a file that is not there."""
    old_text, new_text = as_text(old or b""), as_text(new or b"")
    if old_text is None or new_text is None:
        return f"{path}: binary, {len(old or b''):,} bytes before and {len(new or b''):,} after\n"

    old_name = "/dev/null" if old is None else f"a/{path}"
    new_name = "/dev/null" if new is None else f"b/{path}"
    old_lines, new_lines = old_text.splitlines(), new_text.splitlines()
    if len(old_lines) + len(new_lines) > _MAX_COMPARED_LINES:
        lines = [f"--- {old_name}", f"+++ {new_name}"]
        lines += [f"-{line}" for line in old_lines]
        lines += [f"+{line}" for line in new_lines]
    else:
        lines = list(difflib.unified_diff(old_lines, new_lines, old_name, new_name, lineterm=""))

    if not lines and old != new:  # such as a change of line endings, or a new file that is empty
        return f"{path}: no line differs\n"
    return "\n".join(lines) + "\n"
