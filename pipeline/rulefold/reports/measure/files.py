"""The report as files."""

import re
from pathlib import Path

from rulefold.base.diagnostics import failure
from rulefold.base.formats import dump_json
from rulefold.base.text import one_line, sha256
from rulefold.files.writer import Target, write_files
from rulefold.markdown.templates import render
from rulefold.reports.measure.report import TokenReport

JSON_REPORT = "report.json"
MARKDOWN_REPORT = "report.md"
_OUR_MARK = re.compile(rb'"generator": "rulefold"|Written by `rulefold measure`')


def write_report(report: TokenReport, folder: Path) -> None:
    data = dump_json(report)
    page = render(__package__, "report", report=report, pin=sha256(data), cell=table_cell)
    files = {JSON_REPORT: data, MARKDOWN_REPORT: page.encode()}
    target = Target(folder)
    for name in files:
        if (present := target.read(name)) and not _OUR_MARK.search(present):
            hint = "Move it, or choose another folder with --to."
            raise failure("not-ours", target.at(name), "this file is in the way, and rulefold did not write it", hint)
    write_files(folder, files)


def table_cell(text: str) -> str:
    return re.sub(r"[\\|<>\[\]`*&]", r"\\\g<0>", one_line(text))
