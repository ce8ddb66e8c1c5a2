from rulefold.base.tokens import count_tokens


def test_a_budget_gives_whole_rules_then_pointers(web):
    for budget in range(120, 450, 30):
        text = web.run("pack", "W2-W4", "--budget", budget).stdout
        assert count_tokens([text])[0] <= budget
        assert text.count("Give items keys.") == (0 if "web/contracts/list.md" in text else 60)
    assert web.errors("pack", "W2-W4", "--budget", 5)[0]["code"] == "over-budget"
