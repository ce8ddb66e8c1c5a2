import json

import pytest

import rulefold


def test_the_api(project):
    project.rule("web/fetch", "Abort it.", appliesWhen="Fetching data.")
    assert {found.code for found in rulefold.check_generated()} == {"missing-output"}
    assert rulefold.build(project.root / "skills", "build") == rulefold.check_generated() == ()

    rules = rulefold.Rules()
    assert dict(rules.files) == project.tree("build")
    assert (rules.refs, rules.suggest("fetch")) == (("web/fetch",), ["web/fetch"])
    assert rules.index("web") == project.run("index", "web").stdout
    assert rules.pack("W1") == project.run("pack", "W1", "--receipt", "r.json").stdout
    receipt = json.loads(project.read("r.json"))
    assert rules.verify(receipt, selection_only=True) == () != rules.verify(receipt)
    assert [found.code for found in rulefold.audit_text("Never do it twice.", "Do it twice.")] == ["flipped"]
    with pytest.raises(rulefold.RulefoldError) as raised:
        rules.pack("W2")
    assert isinstance(raised.value.diagnostics[0], rulefold.Diagnostic)
