"""The token report as files: JSON for programs, and Markdown for people."""

import re
from pathlib import Path

from rulefold.base.formats import dump_json
from rulefold.base.text import one_line, sha256
from rulefold.files.generated import replace_marked
from rulefold.markdown.templates import render
from rulefold.reports.measure.figures import TokenReport

JSON_REPORT = "report.json"
MARKDOWN_REPORT = "report.md"
# A file that holds one of these is an earlier report, and may be replaced.
_OUR_MARKS = (b'"generator": "rulefold"', b"Written by `rulefold measure`")
_MARKUP_IN_A_CELL = re.compile(r"[\\|<>\[\]`*&]")


def write_report(report: TokenReport, folder: Path) -> None:
    """Write both files, or neither when a file of the user's is in the way."""
    data = dump_json(report)
    page = render(__package__, "report", report=report, pin=sha256(data), cell=table_cell)
    files = {JSON_REPORT: data, MARKDOWN_REPORT: page.encode()}

    replace_marked(folder, files, _OUR_MARKS)


def table_cell(text: str) -> str:
    """Any text, escaped so that it stays plain text in one cell of a Markdown table."""
    return _MARKUP_IN_A_CELL.sub(lambda found: "\\" + found.group(), one_line(text))
