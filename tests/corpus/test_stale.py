import json

import pytest
from helpers import git

from rulefold.adoption.stale.run import flag_stale_references
from rulefold.base.diagnostics import Report
from rulefold.files.project_files import ProjectFiles

pytestmark = pytest.mark.corpus


@pytest.mark.parametrize("name", ["2anki", "pydantic-ai", "workers-sdk"])
def test_the_stale_references_are_found_and_nothing_else(project, corpus, name):
    expected = json.loads((corpus / "projects/expected.json").read_text())[name]
    git("clone", corpus / f"projects/{name}.bundle", ".")
    files = ProjectFiles(project.root)
    instructions = {
        files.real(path)
        for path in files.paths
        if path.endswith(("AGENTS.md", "CLAUDE.md")) or path.startswith(".claude/rules/")
    }
    assert instructions >= {files.real(file) for file, _ in expected["notStale"]}

    report = Report()
    flag_stale_references(files, sorted(instructions), report)
    found = [(each.file, each.message.split("`")[1]) for each in report.diagnostics]
    assert sorted(found) == sorted((files.at(file).file, reference) for file, reference in expected["stale"])
