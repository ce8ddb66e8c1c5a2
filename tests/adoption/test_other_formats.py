"""`split` refuses a handbook that is not Markdown, and says how to convert it."""

import pytest

CODE = "# bad\nx=1\n\n# good\nx = 1\n"
INDENTED = "".join(f"   {line}\n" for line in CODE.splitlines())
HANDBOOKS = {
    ("AsciiDoc", "adoc"): f"= Guide\n\n== Spaces\n\nUse them.\n\n[source,ruby]\n----\n{CODE}----\n",
    ("reStructuredText", "rst"): f"Guide\n=====\n\nSpaces\n~~~~~~\n\nUse them.\n\n.. code-block:: python\n\n{INDENTED}",
    ("Org", "org"): f"#+TITLE: Guide\n\n* Spaces\n\nUse them.\n\n#+BEGIN_SRC ruby\n{CODE}#+END_SRC\n",
    ("HTML", "html"): f"<!DOCTYPE html>\n<h1>Guide</h1>\n<h2>Spaces</h2>\n<pre>\n{CODE}</pre>\n",
    ("MediaWiki", "wiki"): "== Spaces ==\nUse them.\n\n== Names ==\nSpell them out.\n",
    ("Textile", "textile"): "h1. Guide\n\nh2. Spaces\n\nUse them.\n",
    ("LaTeX", "tex"): "\\documentclass{article}\n\\section{Spaces}\nUse them.\n",
}


@pytest.mark.parametrize("name", ["guide.{}", "guide.txt", "guide.md", "STYLE"])
@pytest.mark.parametrize(("kind", "extension"), HANDBOOKS)
def test_another_format_is_refused_whatever_its_name(project, kind, extension, name):
    file = name.format(extension)
    project.write(file, "\ufeff" + HANDBOOKS[kind, extension].replace("\n", "\r\n"))
    [error] = project.errors("split", file, "--to", "skills/guide")
    assert (error["code"], error["file"]) == ("not-markdown", file)
    assert kind in error["message"]
    assert "pandoc" in error["hint"]
    assert not error["hint"].endswith(f"-o {file}")
    assert not (project.root / "skills").exists()


@pytest.mark.parametrize(("file", "content"), [("GUIDE.ADOC", "Use spaces.\n"), ("guide.docx", b"PK\0\xff")])
def test_the_extension_is_enough(project, file, content):
    project.write(file, content)
    assert project.codes("split", file, "--to", "skills/guide", status=1) == ["not-markdown"]


@pytest.mark.parametrize("fence", ["```", "~~~"])
@pytest.mark.parametrize("shown", HANDBOOKS.values())
def test_markdown_may_show_another_format(project, shown, fence):
    shown = shown.replace("~", "^")
    project.write("guide.md", f"Docs\n====\n\nLayout\n------\n\n{fence}\n{shown}{fence}\n\nNames\n-----\n\nBe brief.\n")
    assert project.json("split", "guide.md", "--to", "skills/guide")["rules"] == ["layout", "names"]


def test_a_build_only_warns(project):
    project.write("skills/guide/HANDBOOK.md", HANDBOOKS["AsciiDoc", "adoc"])
    assert "not-markdown" in project.codes("build")
