def test_pack_closes_the_selection_and_says_why(web):
    packed = web.json("pack", "w2")
    assert {rule["ref"]: rule["why"] for rule in packed["rules"]} == {
        "types/narrow": "required by T2",
        "types/parse": "required by W2",
        "web/done": "on completion",
        "web/fetch": "selected",
    }
    text = web.run("pack", "web/fetch").stdout
    assert "Judge again: W3\nJudge again, in css:\nC1 Choosing a colour.\n" in text
    assert "fetchAll" not in text
    assert "fetchAll" in web.run("pack", "W2", "--full").stdout


def test_a_required_rule_activates_its_skill(web):
    assert "run `rulefold index css`" in web.run("pack", "W3").stdout


def test_order_is_stable(web):
    assert web.run("pack", "W4", "W2,W3").stdout == web.run("pack", "W2-W4").stdout


def test_codes_with_a_stale_digest_are_refused(web):
    arguments = web.run("index", "web").stdout.splitlines()[-1].split()[-2:]
    web.run("pack", "W2", *arguments)
    web.rule("types/added")
    assert web.errors("pack", "W2", *arguments)[0]["code"] == "stale-digest"


def test_a_receipt_is_written_and_verified_where_the_user_stands(web, monkeypatch):
    expected = web.run("pack", "W2").stdout
    web.write("pkg/a/old.py", "")
    monkeypatch.chdir("pkg/a")
    assert web.run("pack", "W2", "--receipt", "r.json", "--reason", "not touched").stdout == expected
    assert (web.root / "pkg/a/r.json").is_file()
    web.run("verify", "r.json", "--against", "../a/r.json", "--selection-only")
