"""What `stats` makes of the archive."""

from datetime import date

import pytest
from code_rules import SWALLOWED, write_rules
from conversations import said, talk
from helpers import REPOSITORY, git
from score_history import score_file
from transcripts import CLIENTS, START

each_client = pytest.mark.parametrize("agent", CLIENTS)
CLEAN = {"edit": "a.ts", "new": "save().catch(report);"}
BROKEN = {"edit": "b.ts", "new": SWALLOWED}
MONEY = "Keep money as integer cents. Never parse a price with `parseFloat`, since a float loses cents."
PRICES = [{"person": "Show the price in the cart."}, {"edit": "cart.ts", "new": "const price = parseFloat(text);"}]
CORRECTION = said("No, don't use a float for money. Keep it in cents.", "You're right, changed.")


def signals(project, *arguments):
    project.run("history", "import")
    return project.json("stats", *arguments)["history"]


def counts(project, ref, *arguments):
    """For each day, the signals that are not 0."""
    days = [day for rule in signals(project, *arguments)["rules"] if rule["ref"] == ref for day in rule["days"]]
    return {day.pop("day")[-2:]: {key: count for key, count in day.items() if count} for day in days}


@pytest.fixture
def team(project):
    write_rules(project)
    project.rule("web/money", MONEY)
    project.rule("web/packages", "Install packages with pnpm, never with npm or yarn.")
    project.rule("web/dates", "날짜는 항상 UTC로 저장한다. 로컬 시간대는 화면에 표시할 때만 쓴다.")
    return project


@each_client
def test_shown_opened_followed_and_broken_by_day(team, agent):
    shown = {"delivered": ["web/errors"]}
    talk(team, "kept", [BROKEN, shown, {"read": ".agents/skills/web/rules/errors.md"}, CLEAN], agent)
    talk(team, "broken", [shown, CLEAN, BROKEN, shown], agent)
    talk(team, "elsewhere", [shown, {"edit": "a.py", "new": SWALLOWED}], agent, day=1)
    talk(team, "unaware", [BROKEN], agent, day=2)
    talk(team, "packed", [{"command": "rulefold pack W3", "output": team.run("pack", "web/errors").stdout}], agent, 3)
    assert counts(team, "web/errors") == {
        "05": {"opened": 1},
        "03": {"shown": 1},
        "02": {"shown": 2, "opened": 1, "followed": 1, "broken": 1},
    }
    assert list(counts(team, "web/errors", "--since", "2026-03-03")) == ["05", "03"]
    text = team.run("stats", "--days", 1).stdout
    assert all(part in text for part in ("2026-03-05", "2 earlier days", "edit: b.ts", "sync --hooks"))


@each_client
def test_the_hooks_own_words_show_what_it_delivered(team, agent):
    team.run("sync", "--agent", agent, "--hooks")
    reply = team.hook(
        "PreToolUse", session="other", tool_name="Write", tool_input={"file_path": "db/a.sql"}, agent=agent
    )
    talk(team, "one", [{"hook": reply["hookSpecificOutput"]["additionalContext"]}], agent)
    assert counts(team, "web/migrations") == {"02": {"shown": 1}}


@each_client
@pytest.mark.parametrize(
    ("ref", "steps", "advice"),
    [
        ("web/money", [*PRICES, *CORRECTION], [("whenCode", r"\bparseFloat\b"), ("intent", "price")]),
        (
            "web/packages",
            [*said("Get zod."), {"command": "npm install zod"}, *said("Don't use npm, use pnpm.")],
            [("whenCommand", "npm install")],
        ),
        (
            "web/dates",
            [*said("주문 날짜 컬럼 만들어줘", "만들었습니다."), *said("아니, 로컬 시간대로 저장하면 안 돼. UTC로 해")],
            [("intent", "날짜")],
        ),
    ],
)
def test_a_rule_that_was_needed_but_not_shown(team, agent, ref, steps, advice):
    talk(team, "one", steps, agent)
    before = team.tree()
    [rule] = signals(team)["rules"]
    assert (rule["ref"], rule["days"][0]["neededNotShown"], rule["corrections"][0]["conversation"]) == (ref, 1, "one")
    assert [(one["key"], *one["values"]) for one in rule["advice"]] == advice
    assert team.tree() == before


def is_delivered(project, file, text):
    project.run("sync", "--agent", "claude", "--hooks")
    given = {"file_path": file, "content": text}
    return "integer cents" in str(project.hook("PreToolUse", session=file, tool_name="Write", tool_input=given))


@pytest.mark.parametrize("is_upstream", [False, True])
@pytest.mark.parametrize("file", ["cart.py", "jobs/[id]/cart.py"])
@pytest.mark.parametrize("paths", ["", "paths: src/db/**\n"])
def test_the_advice_can_be_pasted_and_then_brings_the_rule_but_not_everywhere(
    project, publisher, is_upstream, file, paths
):
    header = f"---\ntitle: Money\nimpact: HIGH\n{paths}"
    if is_upstream:
        for name in ("money", "other", "third"):
            publisher.write(f"skills/web/rules/{name}.md", f"{header}---\n{MONEY if name == 'money' else 'Text.'}")
        publisher.write("skills/web/SKILL.md", "---\nname: web\ndescription: Rules.\n---\nSee rules/.")
        publisher.release("v1")
        project.run("add", publisher.url)
    else:
        project.write("skills/web/rules/money.md", f"{header}---\n{MONEY}")
    talk(project, "one", [PRICES[0], {**PRICES[1], "edit": file}, *CORRECTION])
    [rule] = signals(project)["rules"]

    lines = "".join(advice["message"].split("`")[1] + "\n" for advice in rule["advice"])
    if is_upstream:
        table = rule["where"].removesuffix(" in rulefold.toml")
        project.write("rulefold.toml", f"{project.read('rulefold.toml')}\n{table}\n{lines}")
    else:
        project.write(rule["where"], f"---\nimpact: HIGH\n{lines}---\n{MONEY}")
    assert is_delivered(project, file, PRICES[1]["new"])
    assert is_delivered(project, "src/db/a.py", "other") == bool(paths)
    assert not is_delivered(project, "docs/a.md", PRICES[1]["new"])
    assert "matches this." in project.run("stats").stdout


@pytest.mark.parametrize(
    "command",
    ["cat x/web/rules/{eval,money}.md", "cd x/web && sed -n 1,99p contracts/money.md", "head x/web/rules/*.md"],
)
def test_a_rule_is_opened_through_the_shell(team, command):
    talk(team, "one", [{"command": command}])
    assert counts(team, "web/money") == {"02": {"opened": 1}}


@pytest.mark.parametrize(
    "steps",
    [
        [{"delivered": ["web/money"]}, *PRICES, *CORRECTION],
        [*PRICES, {"command": "cat .agents/skills/web/HANDBOOK.md"}, *CORRECTION],
        CORRECTION,
        [*PRICES, *said("Thanks. Can you also show money in cents, not as a float?")],
        [*PRICES, *said("Never mind the float, my mistake: that money is not in cents.")],
        [*PRICES, *said("No, the button must be green.")],
    ],
    ids=["shown", "opened", "nothing to correct", "a further request", "the person's own fault", "another subject"],
)
def test_what_is_no_missing_rule(team, steps):
    talk(team, "one", steps)
    assert not any(rule["corrections"] for rule in signals(team)["rules"])


@pytest.mark.parametrize(
    ("turn", "is_a_correction"),
    [
        ("No, use pnpm.", True),
        ("Use pnpm instead.", True),
        ("no use pnpm not npm", True),
        ("We use pnpm here.", True),
        ("Don't use npm.", True),
        ("npm 쓰지 마.", True),
        ("npm 대신 pnpm 사용해줘", True),
        ("Why is npm install so slow?", False),
        ("npm install 왜 이렇게 느려?", False),
        ("Don't install any packages yet.", False),
    ],
)
def test_short_turns_in_a_small_handbook(team, turn, is_a_correction):
    for name in ("one", "two"):
        talk(team, name, [*said("Get zod."), {"command": "npm install zod"}, *said(turn)])
    found = signals(team)
    assert [rule["ref"] for rule in found["rules"]] == (["web/packages"] if is_a_correction else [])
    assert found["candidates"] == []


def test_a_forks_first_turn_corrects_what_it_has_copied(team):
    parent = talk(team, "parent", PRICES)
    team.run("history", "import")
    fork = talk(team, "fork", CORRECTION, day=1)
    fork.write_text(parent.read_text().replace('"sessionId": "parent"', '"sessionId": "fork"') + fork.read_text())
    assert counts(team, "web/money") == {"03": {"neededNotShown": 1}}


def test_neither_a_redacted_edit_nor_a_mention_of_a_page_says_anything(team):
    mentions = {"command": "git log HEAD -- skills/web/rules/errors.md | head -5"}
    talk(team, "one", [{"delivered": ["web/errors"]}, mentions, {"edit": "a.ts", "new": 'password = "abc123xyz"'}])
    assert counts(team, "web/errors") == {"02": {"shown": 1}}


def test_a_rule_that_came_only_after_the_correction_was_missing(team):
    talk(team, "one", [*PRICES, *CORRECTION, {"delivered": ["web/money"]}])
    assert counts(team, "web/money") == {"02": {"shown": 1, "neededNotShown": 1}}


def test_a_rule_is_not_missing_if_it_is_always_on_or_in_the_log_or_came_before_a_fork(team):
    today = (date.today() - START.date()).days - 1
    talk(team, "logged", [*PRICES, *CORRECTION], day=today)
    team.rule("web/money", MONEY, paths="cart.ts")
    team.run("sync", "--agent", "claude", "--hooks")
    team.hook("PreToolUse", session="logged", tool_name="Write", tool_input={"file_path": "cart.ts"})
    parent = talk(team, "parent", [{"delivered": ["web/money"]}, *said("Hello.")])
    team.run("history", "import")
    fork = talk(team, "fork", [*PRICES, *CORRECTION], day=1)
    fork.write_text(parent.read_text().replace('"sessionId": "parent"', '"sessionId": "fork"') + fork.read_text())
    assert list(counts(team, "web/money").values()) == [{"shown": 1, "corrected": 1}, {"corrected": 1}, {"shown": 1}]

    talk(team, "plain", [*PRICES, *CORRECTION], day=2)
    assert counts(team, "web/money")["04"] == {"neededNotShown": 1}
    team.rule("web/money", MONEY, load="always")
    assert counts(team, "web/money")["04"] == {"shown": 1, "corrected": 1}


def test_a_project_below_the_top_of_its_repository(project, monkeypatch):
    git("init")
    project.write("app/rulefold.toml", "")
    project.write(
        "app/skills/web/rules/a.md", "---\npaths: src/**\nviolatedBy: [{pattern: 'eval', instead: No.}]\n---\nA."
    )
    shown = {"delivered": ["web/a"]}
    talk(project, "inside", [shown, {"edit": "app/src/a.ts", "new": "eval"}])
    talk(project, "outside", [shown, {"edit": "src/a.ts", "new": "eval"}])
    monkeypatch.chdir("app/skills")
    assert counts(project, "web/a") == {"02": {"shown": 2, "broken": 1}}


@pytest.mark.parametrize("has_rules", [True, False])
def test_corrections_that_recur_and_fit_no_rule(project, has_rules):
    if has_rules:
        project.rule("web/money", MONEY)
    pushed = [*said("Finish it."), {"command": "git push origin main"}]
    talk(project, "one", [*pushed, *said("Don't push to main. Open a pull request.")], "claude")
    talk(project, "two", [*pushed, *said("I told you, never push straight to main!")], "codex", day=1)
    talk(project, "once", [*pushed, *said("No, the button must be green.", "Yes.", "No, make the button green.")])
    for name in ("failing", "failing-again"):
        talk(project, name, [*pushed, *said("The tests are still failing.", "Sorry, I missed one.")])
    [candidate] = signals(project)["candidates"]
    assert [passage["conversation"] for passage in candidate["corrections"]] == ["two", "one"]
    assert (candidate["words"], candidate["advice"][0]["values"]) == (["push", "main"], ["git push"])
    assert "never push straight to main" in project.run("stats").stdout


def test_on_held_out_conversations_four_reports_in_five_are_right():
    scores = score_file(REPOSITORY / "measurements/corrections/held-out-examples.jsonl")
    right, reported = (scores[f"{what} en"] + scores[f"{what} ko"] for what in ("right", "reported"))
    assert reported >= 5
    assert right / reported >= 0.8
