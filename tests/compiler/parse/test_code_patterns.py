import json

import pytest
from code_rules import violated_by

BLOCK_STYLE = r"""
  - pattern: \.catch\(\(\) => \{\}\)      # a comment
    Instead: Handle it: or let it go.
    matches: ["save().catch(() => {})"]
    passes:
      - |
        save()
          .catch(report)
  - ast:
      language: Python
      rule: {pattern: print($A)}
      constraints: {A: {regex: secret}}
    matches: print(secret)
    passes: [print(name)]"""


def test_patterns_are_read_as_typed_and_cost_no_layer_a_byte(project, routed):
    project.rule("io/a")
    project.run("build")
    before = project.tree("build/io")
    project.rule("io/a", whenCode=r"['a{1,2}, b', \bopen\(]", violatedBy=BLOCK_STYLE)
    entry = routed()["a"]
    assert entry["whenCode"] == [{"pattern": "a{1,2}, b"}, {"pattern": r"\bopen\("}]
    assert entry["violatedBy"][0] == {"pattern": r"\.catch\(\(\) => \{\}\)", "instead": "Handle it: or let it go."}
    assert entry["violatedBy"][1]["language"] == "python"
    assert [path for path, data in project.tree("build/io").items() if before[path] != data] == ["routing.json"]


@pytest.mark.parametrize(
    ("entry", "code", "words"),
    [
        ({"pattern": "a", "matches": ["b"]}, "failed-pattern", "does not match `b`"),
        ({"pattern": "^a", "passes": ["b\na"]}, "failed-pattern", "under `passes`"),
        ({"pattern": "(a|aa)+$", "passes": ["a" * 80 + "!"]}, "failed-pattern", "takes too long"),
        ({"ast": "log($A)", "matches": ["log(1)"], "passes": ["log(2)"]}, "failed-pattern", "under `passes`"),
        ({"ast": {"kind": "no_such_kind"}}, "bad-pattern", "no_such_kind"),
        ({"ast": "x", "language": "sql"}, "bad-pattern", "no language"),
        ({"pattern": "("}, "bad-pattern", "no usable regular expression"),
        ({"pattern": "\bword"}, "bad-pattern", "single quotes"),
        ({"pattern": "a", "ast": "a"}, "bad-pattern", "either"),
        ({"patern": "a", "instead": "No."}, "bad-pattern", "did you mean `pattern`"),
        ({"pattern": "a", "files": "../x"}, "bad-glob", "../x"),
    ],
)
def test_a_faulty_entry_stops_the_build(project, entry, code, words):
    project.rule("io/a", violatedBy=json.dumps([entry]))
    [error] = project.errors("build")
    assert (error["code"], error["file"], error["line"]) == (code, "skills/io/rules/a.md", 3)
    assert words in error["message"]


@pytest.mark.parametrize(
    "fields",
    [{"violatedBy": "[the old importer]"}, {"whenCode": "(see below"}, {"whenCode": "{owner: x}"}, {"whenMode": "x"}],
)
def test_what_the_release_took_for_an_unknown_key_still_builds(project, routed, fields):
    project.rule("io/a", **fields)
    assert project.codes("build") in (["bad-pattern"], ["misspelt-key"])
    assert routed()["a"].keys().isdisjoint({"whenCode", "violatedBy"})


def test_an_override_gives_patterns(project, routed):
    project.rule("io/a")
    project.write("rulefold.toml", "[overrides.'io/a']\nviolatedBy = [{pattern = 'x', matches = ['y']}]\n")
    assert [(error["file"], error["line"]) for error in project.errors("build")] == [("rulefold.toml", 2)]
    project.write("rulefold.toml", "[overrides.'io/a']\nwhenCode = ['x']\n")
    assert routed()["a"]["whenCode"] == [{"pattern": "x"}]


@pytest.mark.parametrize(
    ("value", "codes"),
    [
        (violated_by(r"eval\(", "No.", matches="eval(", passes="x"), []),
        (violated_by(r"\(text", "No.", matches="(text", passes="x"), ["flags-correct-example"]),
        (violated_by("exec", "No.", matches="exec", passes="x"), ["misses-incorrect-example"]),
        ('[{"ast": "eval($A)"}]', ["untested-pattern"]),
    ],
)
def test_lint_tries_violation_patterns_on_the_rules_examples(project, value, codes):
    body = "Parse it.\n\n**Incorrect:**\n\n```js\neval(text)\n```\n\n**Correct:**\n\n```js\nparse(text)\n```"
    project.rule("io/a", body, appliesWhen="Reading text.", violatedBy=value)
    assert project.codes("lint") == codes


def test_split_says_that_a_built_handbook_lacks_the_patterns(project):
    project.rule("io/a", whenCode="x")
    project.run("build")
    assert project.codes("split", "build/io/HANDBOOK.md", "--to", "again") == ["lost-patterns"]
