import json

from mcp_client import call_tools

from rulefold.base.tokens import count_tokens


def test_every_tool(project):
    project.rule("web/fetch", "Abort it.\n\n**Bad:**\n\n```\nEXAMPLE\n```", appliesWhen="Fetching data.")
    project.rule("web/list", appliesWhen="Rendering.")
    project.run("pack", "W1", "--receipt", "r.json", "--reason", "no lists")
    receipt = json.loads(project.read("r.json"))
    expected = [
        ("list_skills", {}, False, "web: "),
        ("index", {"skills": ["web"]}, False, "W1 Fetching data."),
        ("pack", {"refs": ["W1"], "receipt": True}, False, project.run("pack", "W1").stdout),
        ("suggest", {"text": "fetch"}, False, "W1 web/fetch"),
        ("read_rule", {"ref": "web/fetch"}, False, "EXAMPLE"),
        ("verify", {"receipt": receipt, "selection_only": True}, False, "holds"),
        ("verify", {"receipt": receipt}, True, "failed-verdict"),
        ("pack", {"refs": ["W1"], "digest": "0" * 12}, True, "stale-digest"),
        ("pack", {"refs": 1}, True, "Expected `array`"),
    ]
    tools, results = call_tools(*(call[:2] for call in expected))
    for (_, _, is_error, part), result in zip(expected, results, strict=True):
        assert (result[0], part in result[1]) == (is_error, True), result
    assert len(tools) == 6
    assert sum(count_tokens(list(tools.values()))) < 600
    assert project.json("stats")["rules"][0]["counts"] == {"shown": 0, "opened": 1, "selected": 1, "triggered": 0}
