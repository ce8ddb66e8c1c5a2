"""Handbooks that are not Markdown. Read as Markdown, the comments in their code would become the rules' titles."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple


class OtherFormat(NamedTuple):
    """A format that must be converted first."""

    name: str
    extensions: tuple[str, ...]
    command: str
    """A shell command that prints the file `{}` as Markdown."""
    marks: str = ""
    """A pattern for the start of a line that has no meaning in Markdown, and is usual in this format."""

    @property
    def problem(self) -> str:
        return f"this is {self.name}, and rulefold reads only Markdown"

    def way_to_convert(self, file: str) -> str:
        converted = f"{posixpath.splitext(file)[0]}.md"
        if converted.lower() == file.lower():
            converted = f"{posixpath.splitext(file)[0]}.converted.md"
        return f"Convert it with pandoc: {self.command.format(shlex.quote(file))} -o {shlex.quote(converted)}"


def _pandoc(reader: str) -> str:
    return f"pandoc {{}} -f {reader} -t gfm --wrap=none"


_FORMATS = (
    OtherFormat(
        "AsciiDoc",
        (".adoc", ".asciidoc", ".asc"),
        "asciidoctor -b docbook -o - {} | pandoc -f docbook -t gfm --wrap=none",
        r"={1,6} \S.*[^=\s]$|\[source[,\]]|:[\w-]+!?:(?: |$)|(?:include|image|ifdef|ifndef)::|\|===",
    ),
    OtherFormat(
        "reStructuredText",
        (".rst", ".rest"),
        _pandoc("rst"),
        r"\.\. (?:[\w:-]+::|_[^:]+:)|.*\S::\n\n +\S|.*>`_|.*:(?:ref|doc|class|func|mod|pep):`"
        r"|\w.*\n(?:~{5,}|\^{4,})$|={4,}\n.+\n={4,}$",
    ),
    OtherFormat("Org", (".org",), _pandoc("org"), r"(?i:#\+(?:begin_|end_|\w+:))|\*{2,5} \w"),
    OtherFormat(
        "HTML", (".html", ".htm", ".xhtml"), _pandoc("html"), r"(?i:.*<(?:!doctype html|html|body|h[1-6])[ >])"
    ),
    OtherFormat("MediaWiki", (".wiki", ".mediawiki"), _pandoc("mediawiki"), r"={2,6}[^=\n]+={2,6}$|<syntaxhighlight"),
    OtherFormat("Textile", (".textile",), _pandoc("textile"), r"(?:h[1-6]|bc|bq)\. "),
    OtherFormat("LaTeX", (".tex",), _pandoc("latex"), r"\\(?:documentclass|chapter|(?:sub)*section)\b"),
    OtherFormat("a Word document", (".docx",), _pandoc("docx")),
    OtherFormat("an OpenDocument text", (".odt",), _pandoc("odt")),
    OtherFormat("RTF", (".rtf",), _pandoc("rtf")),
    OtherFormat("EPUB", (".epub",), _pandoc("epub")),
)
# A `#` line with text right below it may be a comment in another format's code.
_MARKDOWN_MARKS = re.compile(r"(?m)^(?:# .*\n$|#{2,6} | *```|.*\]\()")
_FENCE = re.compile(r" *(`{3,}(?=[^`]*$)|~{3,4}(?!~))")
_FEWEST_MARKS = 2


def format_of_name(file: str) -> OtherFormat | None:
    """The format that a file's extension names. None for Markdown, and for any unknown one."""
    return next((other for other in _FORMATS if file.lower().endswith(other.extensions)), None)


def format_of_text(text: str) -> OtherFormat | None:
    """The format of which a text has more marks than of Markdown, if there is one."""
    prose = "\n".join(_outside_fences(text))
    marks = {other: len(re.findall(f"(?m)^(?:{other.marks})", prose)) for other in _FORMATS if other.marks}
    likeliest = max(marks, key=lambda other: marks[other])
    if marks[likeliest] >= _FEWEST_MARKS and marks[likeliest] > len(_MARKDOWN_MARKS.findall(prose)):
        return likeliest
    return None


def _outside_fences(text: str) -> Iterator[str]:
    """The lines without fenced code, in which a Markdown handbook may show any format. Each opening line stays."""
    fence = ""
    for line in text.split("\n"):
        if not fence:
            yield line.rstrip()
            opening = _FENCE.match(line)
            fence = opening[1] if opening else ""
        elif line.lstrip().startswith(fence):
            fence = ""
