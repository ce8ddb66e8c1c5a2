"""A build that reuses the last one's results gives what a first build gives."""

import random
import shutil
import tomllib
from pathlib import Path

import pytest
from helpers import REPOSITORY, commit
from synthetic import write_handbook

from rulefold.base import tokens
from rulefold.compiler import pins
from rulefold.compiler.parse import rule_reader
from rulefold.project.program import LAYERS_OF_A_BUILD

SETTINGS = [
    "",
    'expand = "LOW"',
    "index_tokens = 200",
    'handbook_name = "AGENTS.md"',
    '[examples]\nbad = ["Smelly"]',
    '[overrides."web/a"]\nappliesWhen = "Whenever."',
    '[overrides."web/b"]\ndisable = true',
    '[overrides."web/c"]\nimpact = "CRITICAL"',
    "[overrides.web]\npaths = ['*.ts']",
]
BODIES = [
    "Plain.",
    "See [a](a.md), [b](b.md#part), [the other](../../other/rules/x.md) and [[c]].",
    "See [the picture](../assets/picture.txt).",
    "Why.\n\n**Smelly:**\n\n```js\nsmell()\n```\n\n## Part\n\n```js\nopen",
]
FIELDS = [
    {},
    {"requiresSelected": "other/x"},
    {"reviewWith": "other/x", "section": "Top"},
    {"titel": "Misspelt", "impact": "LOW"},
    {"replaces": "other/y"},
    {"paths": "&same ['src/**']", "owners": "*same"},
    {"whenCode": "[{pattern: 'open', matches: open()}]"},
    {"whenCode": "[{pattern: 'open', matches: close()}]"},
]


def edit(project, chance):
    rule = f"web/{chance.choice('abcd')}"
    chance.choice(
        [
            lambda: project.rule(rule, chance.choice(BODIES), **chance.choice(FIELDS)),
            lambda: project.rule(rule, chance.choice(BODIES), **chance.choice(FIELDS)),
            lambda: project.write("rulefold.toml", chance.choice(SETTINGS)),
            lambda: project.write("skills/web/rules/_sections.md", f"## Top ({rule[-1]})\n**Impact:** HIGH\n"),
            lambda: project.write("skills/web/assets/picture.txt", str(chance.random())),
            lambda: project.rule(f"other/{chance.choice('awx')}", impact=chance.choice(["LOW", "HIGH"])),
            lambda: (project.root / "skills/web/rules/d.md").unlink(missing_ok=True),
        ]
    )()


@pytest.mark.parametrize("seed", range(4))
def test_after_any_edits(project, tmp_path, monkeypatch, seed):
    for ref in ("web/a", "web/b", "web/c", "other/x", "other/y"):
        project.rule(ref)
    project.write("skills/web/metadata.json", {"companions": [{"skill": "other", "mode": "required"}]})
    chance, built = random.Random(seed), 0
    for number in range(25):
        edit(project, chance)
        again = project.json("build", status=None)
        with monkeypatch.context() as patch:
            patch.setenv("XDG_CACHE_HOME", str(tmp_path / f"cache-{number}"))
            shutil.rmtree(project.root / "first", ignore_errors=True)
            first = project.json("build", "--out", "first", status=None)
        assert again["diagnostics"] == first["diagnostics"]
        if first["ok"]:
            built += 1
            assert project.tree("build") == project.tree("first")
        else:  # so that one mistake does not fail all later builds
            project.write("rulefold.toml", "")
            for name in "abcd":
                project.rule(f"web/{name}")
    assert built >= 12


def test_only_what_an_edit_touches_is_parsed_and_counted_again(project, monkeypatch):
    write_handbook(project.root / "skills/big", 200)
    project.run("build")
    parsed, counted = [], []

    def parse_rule(skill, text, path, *others, usual=rule_reader.parse_rule):
        parsed.append(path)
        return usual(skill, text, path, *others)

    def count_tokens(texts, tokenizer):
        counted.extend(texts)
        return tokens.count_tokens(texts, tokenizer)

    monkeypatch.setattr(rule_reader, "parse_rule", parse_rule)
    monkeypatch.setattr(pins, "count_tokens", count_tokens)
    path = "skills/big/rules/s1-rule-11.md"
    project.write(path, project.read(path) + "\nOne more sentence.\n")
    project.run("build")
    assert parsed == ["rules/s1-rule-11.md"]
    assert 0 < sum(map(len, counted)) < len(project.read("build/big/HANDBOOK.md")) / 10


def test_an_output_that_was_edited_by_hand_is_still_noticed(project):
    project.rule("web/a")
    project.rule("web/b")
    project.run("build")
    project.write("build/web/rules/a.md", "Mine.\n")
    project.rule("web/b", "Changed.")
    assert project.codes("build", status=1) == ["edited-output"]


def test_review_follows_a_changed_pattern_and_survives_a_damaged_memo(project):
    project.rule("web/a", whenCode="[{pattern: open, files: '*.py'}]")
    commit()
    project.write("new.py", "close()\n")
    assert project.json("review")["rules"] == []
    project.rule("web/a", whenCode="[{pattern: close, files: 'n*.py'}]")
    expected = project.json("review")["rules"]
    assert [rule["ref"] for rule in expected] == ["web/a"]
    [memo] = (Path.home() / ".cache/rulefold").glob("review-memo-*")
    memo.write_bytes(memo.read_bytes().replace(b"close", b"other"))
    assert project.json("review")["rules"] == expected


def test_yaml_aliases_are_written_as_a_first_build_writes_them(project):
    def handbook():
        project.run("build")
        return project.read("build/web/HANDBOOK.md")

    project.rule("web/a", "See [c](c.md).", paths="&same ['src/**']", owners="*same")
    assert "owners: *id001" in handbook()
    project.rule("web/c")
    assert "owners: *id001" in handbook()
    project.rule("web/a", "See [c](c.md).", paths="['src/**']", owners="['src/**']")
    assert "id001" not in handbook()


def test_the_other_tokenizer_does_not_get_the_counts_of_the_first(project, monkeypatch):
    project.rule("web/a")
    project.run("build")
    monkeypatch.setattr(tokens, "_count_with_downloaded_vocabulary", lambda texts: [1 for _ in texts])
    layers = project.json("build", "--tokenizer", "tiktoken")["layers"]
    assert [layer["tokens"] for layer in layers] == [layer["files"] for layer in layers]


def test_the_cache_is_keyed_by_all_the_code_that_a_build_may_run():
    pyproject = tomllib.loads((REPOSITORY / "pyproject.toml").read_text("utf-8"))
    layers = pyproject["tool"]["importlinter"]["contracts"][0]["layers"]
    assert set(LAYERS_OF_A_BUILD) == set(layers[layers.index("project") :])
