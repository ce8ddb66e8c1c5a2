"""Files that were pasted in a way that hides their frontmatter or their structure.

They are valid Markdown, and build. But their keys route nothing, so the author is warned.
"""

import re
from collections.abc import Collection, Sequence

from rulefold.base.diagnostics import Position, Report
from rulefold.markdown.blocks import parse_document
from rulefold.markdown.frontmatter import has_frontmatter
from rulefold.markdown.spaces import with_plain_spaces

_OPENING_LINES = 30  # further down, keys between two lines are the rule's subject
_FRONTMATTER_LINES = 200

_DASHES = re.compile(r"---+|-*[–—][-–—]*|\+\+\+")  # as typed, as a word processor joins them, or TOML's
_KEY = re.compile(r"(?P<name>[\w-]+) ?[:：=]")
_FENCE = re.compile(r" {0,3}(?P<fence>```+|~~~+) *(?P<language>[\w-]*)[^`]*")
_MARKDOWN_LANGUAGES = ("markdown", "md", "mdc", "mdx")
_HEADING = re.compile(r"#{1,6} ")
# "Sure! Here is the rule:", but not "Here is an example of a rule:".
_CHAT_OPENING = re.compile(
    r"""(?ix) (?!.*\b(?:example|frontmatter|how)\b)
    (?: sure | certainly | of\ course | (?:here|below)\b.*\b(?:rules?|file|handbook|skill|version) )\b
    """
)


def warn_if_badly_pasted(text: str, at: Position, keys: Collection[str], report: Report) -> None:
    """Warn of a file inside a code fence, or of frontmatter that is not read. `keys` are those that it may have."""
    if has_frontmatter(text):
        return
    lines = [line.rstrip() for line in with_plain_spaces(text).split("\n")]

    fence = _wrapping_fence(lines, keys)
    if fence is not None:
        message = "the file's text is inside a code fence, so its frontmatter and headings are read as code"
        hint = "Delete this line, the line that closes the fence, and any text of a chat around them."
        report.warning("fenced-file", Position(at.file, at.line + fence), message, hint)
        return

    if _lacks_its_opening(lines, keys):
        message = "this frontmatter does not open with `---` at the start of a line, so its keys are ignored"
        report.warning("misplaced-frontmatter", at, message, "Put `---` on line 1, and indent neither it nor the keys.")
        return

    opening = _unread_frontmatter(lines, keys, at)
    if opening is None:
        return
    where = Position(at.file, at.line + opening)
    if any(lines[:opening]):
        message = "this frontmatter is not at the top of the file, so its keys are ignored"
        report.warning(
            "misplaced-frontmatter", where, message, "Move it to line 1, above the title and all other text."
        )
    else:
        message = "this frontmatter has other dashes or colons than YAML's, so its keys are ignored"
        report.warning("odd-character", where, message, "Open it with exactly `---`, and end each key with `: `.")


def _wrapping_fence(lines: Sequence[str], keys: Collection[str]) -> int | None:
    """The line of a fence that holds the file's own text, rather than an example."""
    for number, line in enumerate(lines[:_OPENING_LINES]):
        if opening := _FENCE.fullmatch(line):
            above = [line for line in lines[:number] if line]
            below = [line for line in lines[number + 1 :] if line]
            is_at_the_top = not above or (len(above) == 1 and bool(_CHAT_OPENING.match(above[0])))
            return number if is_at_the_top and below and _holds_a_file(opening, below, keys) else None
    return None


def _holds_a_file(opening: re.Match[str], below: Sequence[str], keys: Collection[str]) -> bool:
    if _opens_frontmatter(below, keys):
        return True
    fence, language = opening["fence"], opening["language"].lower()
    is_markdown = language in _MARKDOWN_LANGUAGES
    has_title = bool(_HEADING.match(below[0]))
    if f"{fence}{language}" in below and is_markdown:
        return False  # the first of several examples
    reaches_the_end = below[-1].strip() == fence or fence not in below
    if is_markdown:
        return reaches_the_end or has_title
    return not language and reaches_the_end and has_title


def _lacks_its_opening(lines: Sequence[str], keys: Collection[str]) -> bool:
    """Whether the file starts with frontmatter that is indented, or that has only its closing dashes."""
    top = [line.lstrip() for line in lines[:_FRONTMATTER_LINES]]
    is_indented = top[0] != lines[0]
    if is_indented and _opens_frontmatter(top, keys):
        return True
    return bool(_KEY.match(lines[0])) and _opens_frontmatter(["---", *lines[:_FRONTMATTER_LINES]], keys)


def _unread_frontmatter(lines: Sequence[str], keys: Collection[str], at: Position) -> int | None:
    """The first line of what looks like frontmatter near the top, outside code and comments."""
    openings = [
        number
        for number in range(min(len(lines), _OPENING_LINES))
        if _opens_frontmatter(lines[number : number + _FRONTMATTER_LINES], keys)
    ]
    if not openings:
        return None
    top = parse_document("\n".join(lines[:_OPENING_LINES]), "", at)
    quoted = [block for block in top.blocks if block.kind == "code" or block.text.startswith("<!--")]
    for number in openings:
        if not any(block.start <= number < block.end for block in quoted):
            return number
    return None


def _opens_frontmatter(lines: Sequence[str], keys: Collection[str]) -> bool:
    """Whether the lines start with dashes, and hold only YAML, with known keys, up to the next dashes."""
    if not _DASHES.fullmatch(lines[0]):
        return False
    names: list[str] = []
    for line in lines[1:]:
        if _DASHES.fullmatch(line):
            return _has_known_keys(names, keys)
        if key := _KEY.match(line):
            names.append(key["name"])
        elif line and not line.startswith((" ", "\t", "- ", "# ")):
            return False
    return False


def _has_known_keys(names: Sequence[str], keys: Collection[str]) -> bool:
    """One key as we spell it is proof. "Impact: high" alone may be a sentence between two horizontal rules."""
    if any(name in keys for name in names):
        return True
    lowered = {key.lower() for key in keys}
    return len(lowered.intersection(name.lower() for name in names)) > 1
