"""No manifest, journal or symlink makes a build write outside its folder."""

import hashlib
import json

import pytest

PRECIOUS = b"Not a generated file.\n"
HASH = hashlib.sha256(PRECIOUS).hexdigest()
ESCAPES = ["../mine/file.md", "web/../../mine/file.md", "{root}/mine/file.md", "..\\mine\\file.md", "link/file.md"]


@pytest.fixture
def built(project):
    project.rule("web/names")
    project.run("build")
    project.write("mine/file.md", PRECIOUS)
    (project.root / "build/link").symlink_to("../mine")
    return project


def assert_refused(project, *flags):
    assert [error["code"] for error in project.errors("build", *flags)] == ["outside-target"]
    assert project.tree("mine") == {"file.md": PRECIOUS}


@pytest.mark.parametrize("path", ESCAPES)
def test_a_manifest_cannot_claim_a_file_outside(built, path):
    manifest = json.loads(built.read("build/manifest.json"))
    manifest["files"][path.format(root=built.root)] = {"sha256": HASH, "bytes": 1, "tokens": 1}
    built.write("build/manifest.json", manifest)
    assert_refused(built, "--force")


@pytest.mark.parametrize("path", ESCAPES)
def test_a_journal_cannot_claim_a_file_outside(built, path):
    built.write("build/.rulefold-journal", {path.format(root=built.root): [HASH]})
    assert_refused(built)


@pytest.mark.parametrize(
    ("link", "target"),
    [
        *((folder, "mine") for folder in ("web", "web/contracts", ".rulefold-staging")),
        *((file, "mine/file.md") for file in ("web/SKILL.md", "manifest.json", ".rulefold-lock", ".rulefold-journal")),
        ("web/SKILL.md", "mine/new.md"),
    ],
)
def test_a_symlink_in_the_output_is_not_followed(project, link, target):
    project.rule("web/names")
    project.write("mine/file.md", PRECIOUS)
    (project.root / "build" / link).parent.mkdir(parents=True)
    (project.root / "build" / link).symlink_to(project.root / target)
    assert_refused(project, "--force")


def test_a_hard_link_to_an_output_keeps_its_bytes(built):
    (built.root / "mine/copy.md").hardlink_to(built.root / "build/web/rules/names.md")
    before = built.tree("mine")
    built.rule("web/names", "Changed.")
    built.run("build")
    assert built.tree("mine") == before


def test_the_handbook_name_is_no_path(built):
    built.write("rulefold.toml", 'handbook_name = "../../mine/file.md"')
    assert [error["code"] for error in built.errors("build", "--force")] == ["bad-value"]
