"""A command line, split into the simple commands that a shell would run. The hook uses this, so it imports little.

`shlex` knows neither here-documents nor substitutions, and reads a character at a time. Nothing is expanded here, and
no input is an error: what is left open ends with the text.
"""

import re

_UNKNOWN_TEXT = "$"
"""What stands in a word for the result of a substitution."""

_OUTSIDE_QUOTES = re.compile(
    r"""(?P<space>[ \t\r]+)
    |(?P<continuation>\\\r?\n)
    |(?P<windows_path>(?:\.\.?|[A-Za-z]:)\\\w[\w\\.-]*)
    |(?P<escape>\\.?)
    |(?P<single_quoted>'[^']*'?|\$'(?:[^'\\]+|\\.)*+'?)
    |(?P<double_quote>")
    |(?P<arithmetic>\$?\(\([^()]*+\)\))
    |(?P<opening>[$<>]?\()
    |(?P<closing>\))
    |(?P<backtick>`)
    |(?P<redirection>\d?(?:<<<|<<-?|<[&>]?|>[>&|]?)|&>>?)
    |(?P<separator>[;&|]+|\n)
    |(?P<text>[^ \t\r\n\\'"$()`<>;&|]+|\$)""",
    re.VERBOSE | re.DOTALL,
)
_INSIDE_QUOTES = re.compile(
    r"""(?P<continuation>\\\r?\n)
    |(?P<escape>\\["$`\\])
    |(?P<double_quote>")
    |(?P<arithmetic>\$\(\([^()]*+\)\))
    |(?P<opening>\$\()
    |(?P<backtick>`)
    |(?P<text>[^\\"$`]+|.)""",
    re.VERBOSE | re.DOTALL,
)


def simple_commands(line: str) -> list[list[str]]:
    """The words of each command, without quotes, redirections, comments and the bodies of here-documents."""
    return _Splitter(line).split()


class _Level:
    """The command that is being read: at the top, in a subshell, or in a substitution."""

    __slots__ = ("is_array", "is_quoted", "opening", "parts", "redirection", "words")

    def __init__(self, opening: str = "", is_array: bool = False) -> None:
        self.opening = opening
        self.is_array = is_array
        self.is_quoted = False
        self.words: list[str] = []
        self.parts: list[str] = []  # of the word that is being read
        self.redirection = ""  # the operator that this word belongs to


class _Splitter:
    """Reads a command line once, from left to right."""

    def __init__(self, line: str) -> None:
        self.line = line
        self.at = 0
        self.level = _Level()
        self.outer_levels: list[_Level] = []
        self.delimiters: list[str] = []  # of the here-documents that start on the next line
        self.commands: list[list[str]] = []

    def split(self) -> list[list[str]]:
        while token := (_INSIDE_QUOTES if self.level.is_quoted else _OUTSIDE_QUOTES).match(self.line, self.at):
            self.at = token.end()
            self._take(token.lastgroup, token.group())
        while self.outer_levels:
            self._close()
        self._end_command()
        return self.commands

    def _take(self, kind: str | None, text: str) -> None:
        level = self.level
        if kind == "text" and text.startswith("#") and not level.parts:
            self.at = self._end_of_line()
        elif kind in ("text", "windows_path", "escape", "single_quoted", "arithmetic"):
            level.parts.append(_as_part_of_a_word(kind, text))
        elif kind == "space":
            self._end_word()
        elif kind == "double_quote":
            level.is_quoted = not level.is_quoted
            level.parts.append("")  # empty quotes are a word too
        elif kind == "redirection":
            self._end_word()
            level.redirection = text.lstrip("0123456789")
        elif kind == "separator":
            self._end_command()
            if text == "\n":
                self._skip_here_documents()
        elif kind == "closing" or (kind == "backtick" and level.opening == "`"):
            self._close()
        elif kind in ("opening", "backtick"):
            self._open(text)

    def _open(self, opening: str) -> None:
        parts = self.level.parts
        is_array = opening == "(" and bool(parts) and parts[-1].endswith("=")
        if opening == "(" and not is_array:
            self._end_command()
        else:
            parts.append(_UNKNOWN_TEXT)
        self.outer_levels.append(self.level)
        self.level = _Level(opening, is_array)

    def _close(self) -> None:
        self._end_command()
        if self.outer_levels:  # a pattern of `case` ends with a bracket that nothing opened
            self.level = self.outer_levels.pop()

    def _end_word(self) -> None:
        level = self.level
        if not level.parts:
            return
        word = "".join(level.parts)
        if level.redirection in ("<<", "<<-"):
            self.delimiters.append(word)
        elif not level.redirection:
            level.words.append(word)
        level.parts = []
        level.redirection = ""

    def _end_command(self) -> None:
        self._end_word()
        if self.level.words and not self.level.is_array:
            self.commands.append(self.level.words)
        self.level.words = []
        self.level.redirection = ""

    def _skip_here_documents(self) -> None:
        for delimiter in self.delimiters:
            while self.at < len(self.line):
                end = self._end_of_line()
                text = self.line[self.at : end].lstrip("\t")
                if self.outer_levels and text.startswith(delimiter) and text.startswith(")", len(delimiter)):
                    self.at = end - len(text) + len(delimiter)  # bash lets a substitution end on the delimiter's line
                    break
                self.at = min(end + 1, len(self.line))
                if text.removesuffix("\r") == delimiter:
                    break
        self.delimiters = []

    def _end_of_line(self) -> int:
        end = self.line.find("\n", self.at)
        return len(self.line) if end < 0 else end


def _as_part_of_a_word(kind: str | None, text: str) -> str:
    if kind == "escape":
        return text[1:]
    if kind == "single_quoted":
        return text.removeprefix("$")[1:].removesuffix("'")
    return _UNKNOWN_TEXT if kind == "arithmetic" else text
