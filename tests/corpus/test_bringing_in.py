import json
import shutil

import pytest
from score_audit import HARMLESS, seeded

from rulefold.base.diagnostics import Position
from rulefold.markdown.frontmatter import split_frontmatter

pytestmark = pytest.mark.corpus


@pytest.mark.parametrize(
    ("name", "least", "most"), [("react-best-practices", 70, 70), ("airbnb-javascript", 161, 161), ("uber-go", 48, 68)]
)
def test_monoliths_split_and_build(project, corpus, name, least, most):
    result = project.json("split", corpus / f"monoliths/{name}.md", "--to", "skills/guide")
    assert least <= len(result["rules"]) <= most
    assert result["blocks"]["dropped"] == len(result["dropped"])
    project.run("build")


@pytest.mark.parametrize("folder", ["reference/skills", "folders"])
def test_generated_handbooks_split_back(project, corpus, folder):
    project.run("build", "--skills", corpus / folder, "--out", "first")
    for handbook in project.root.glob("first/*/HANDBOOK.md"):
        project.run("split", handbook, "--to", f"skills/{handbook.parent.name}")
    project.run("build")
    for routing in project.root.glob("first/*/routing.json"):
        again = json.loads(project.read(f"build/{routing.parent.name}/routing.json"))
        assert again["rules"] == json.loads(routing.read_bytes())["rules"]


def test_native_rules_import_with_their_globs(project, corpus):
    shutil.copytree(corpus / "native/cursor", "app/.cursor/rules", copy_function=shutil.copyfile)
    shutil.copytree(corpus / "native/copilot", "app/.github/instructions", copy_function=shutil.copyfile)
    project.run("import", "app", "--to", "skills")
    project.run("build")

    def fields(data):
        return split_frontmatter(data.decode(), Position(""))[0]

    imported = [fields(data) for path, data in project.tree("skills").items() if path.endswith(".md")]
    globs = {rule.values["importedFrom"][0]: rule.texts("paths") for rule in imported}
    originals = {path: fields(data) for path, data in project.tree("app").items()}
    assert globs == {path: rule.texts("globs") + rule.texts("applyTo") for path, rule in originals.items()}


def test_audit_on_seeded_edits(corpus):
    for kind, (flagged, total) in seeded([corpus / "folders", corpus / "reference/skills"], seed=2).items():
        assert flagged <= 0.05 * total if kind in HARMLESS else flagged >= 0.95 * total > 0, kind
