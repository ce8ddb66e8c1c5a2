import json
import posixpath
import re

import pytest
from synthetic import write_handbook

from rulefold.base import limits


def reachable(project, path):
    """The rule ids that links lead to from an index."""
    text = project.read(path)
    below = (posixpath.join(posixpath.dirname(path), link) for link in re.findall(r"(?m)^- \[.*?\]\((.*?)\)", text))
    return [
        *re.findall(r"(?m)^- [A-Z]+\d+[!*]* (\S+):", text),
        *(rule for link in below for rule in reachable(project, link)),
    ]


@pytest.mark.parametrize(("rules", "sections", "budget"), [(5000, 0, 6000), (600, 3, 1000), (600, 200, 400)])
def test_every_file_fits_and_every_rule_is_reached(project, rules, sections, budget):
    write_handbook(project.root / "skills/big", rules, sections)
    project.write("rulefold.toml", f"index_tokens = {budget}")
    project.run("build")
    files = json.loads(project.read("build/manifest.json"))["files"]
    indexes = [pin for path, pin in files.items() if path == "big/RULES_INDEX.md" or path.startswith("big/index/")]
    assert max(pin["tokens"] for pin in indexes) <= budget
    assert max(pin["bytes"] for pin in indexes) <= limits.READ_BYTES
    assert files["big/SKILL.md"]["tokens"] + files["big/RULES_INDEX.md"]["tokens"] <= 6500
    found = reachable(project, "build/big/RULES_INDEX.md")
    assert len(found) == len(set(found)) == rules


def test_index_receipts_and_measure_follow(project):
    write_handbook(project.root / "skills/big", 300, 3)
    project.rule("big/done", requiredOnCompletion="true")
    project.write("rulefold.toml", "index_tokens = 1000")
    project.run("build")
    top = project.json("index", "big")
    assert [rule["ref"] for rule in top["rules"]] == ["big/done"]
    waiting, codes = top["sections"], []
    for section in waiting:
        opened = project.json("index", "big", "--section", section["codes"])
        waiting += opened["sections"]
        codes += [rule["ref"] for rule in opened["rules"]]
    assert len(set(codes)) == len(codes) == 300

    project.run("pack", codes[0], "--receipt", "r.json", "--reason", "other sections")
    project.run("verify", "r.json", "--selection-only")
    assert len(project.read("r.json")) < 1000
    project.write("measurements/scenarios.json", [{"id": "one", "selected": [codes[0]]}])
    read = project.json("measure")["tasks"][0]["phases"]["implementation"]["files"]
    assert sum("/index/" in path for path in read) == 2


def test_no_page_on_the_default_path_is_cut_by_a_client(project):
    paragraphs = [f"Paragraph {number} says {'é' * 500}." for number in range(100)]
    project.rule("web/long", "\n\n".join(paragraphs), impact="CRITICAL")
    project.run("build")
    assert "W1 long" in project.read("build/web/RULES_INDEX.md")
    pages = project.tree("build/web/contracts")
    assert sorted(pages) == ["long.md", "long.part2.md", "long.part3.md"]
    assert max(map(len, pages.values())) <= limits.READ_BYTES
    assert "\n\n".join(paragraphs) in project.run("pack", "W1").stdout
