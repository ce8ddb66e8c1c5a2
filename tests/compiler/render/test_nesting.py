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


def refs_below(project, sections):
    """The rules that `index --section` lists for these sections, at any depth."""
    refs = []
    for section in sections:
        opened = project.json("index", "big", "--section", section["codes"])
        refs += [rule["ref"] for rule in opened["rules"]]
        refs += refs_below(project, opened["sections"])
    return refs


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
    refs = refs_below(project, top["sections"])
    assert len(set(refs)) == len(refs) == 300

    project.run("pack", refs[0], "--receipt", "r.json", "--reason", "other sections")
    project.run("verify", "r.json", "--selection-only")
    assert len(project.read("r.json")) < 1000
    project.write("measurements/scenarios.json", [{"id": "one", "selected": [refs[0]]}])
    read = project.json("measure")["tasks"][0]["phases"]["implementation"]["files"]
    assert sum("/index/" in path for path in read) == 2
