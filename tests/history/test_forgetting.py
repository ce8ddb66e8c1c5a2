"""`history forget` leaves no trace, and no import undoes it."""

from datetime import date

import pytest
from conversations import found, said, talk, written_by_rulefold
from transcripts import CLIENTS, START

WORDS = {"aardvark": 0, "bandicoot": 1, "capybara": 2}


def write_all(project, agent="claude", more=()):
    for word, day in WORDS.items():
        talk(project, f"talk-{word}", said(f"Animal {word}", "Yes.", *more), agent, day)


@pytest.mark.parametrize("agent", CLIENTS)
@pytest.mark.parametrize(
    ("arguments", "left"),
    [
        (["talk-b"], ["aardvark", "capybara"]),
        (["TALK-A", "talk-capybara"], ["bandicoot"]),
        (["--since", "2026-03-03", "--before", "2026-03-04"], ["aardvark", "capybara"]),
        (["--before", "2026-03-04"], ["capybara"]),
        (["--since", "2026-03-03T00:00+09:00"], ["aardvark"]),
        (["--all"], []),
    ],
)
def test_what_is_forgotten_is_gone_for_good(project, agent, arguments, left):
    write_all(project, agent)
    project.run("history", "import")
    assert project.json("history", "forget", *arguments)["turns"] == 2 * (3 - len(left))
    assert [word for word in WORDS if word.encode() in written_by_rulefold()] == left

    write_all(project, agent, more=["Go on."])
    assert project.json("history", "import")["turns"] == len(left)
    assert sorted(found(project, "animal")) == [f"Animal {word}" for word in left]
    assert [word for word in WORDS if word.encode() in written_by_rulefold()] == left


def test_a_fork_does_not_bring_it_back(project):
    parent = talk(project, "parent", said("Animal aardvark"))
    project.run("history", "import")
    project.run("history", "forget", "parent")
    fork = talk(project, "fork", said("Animal capybara"), day=1)
    fork.write_text(parent.read_text().replace('"sessionId": "parent"', '"sessionId": "fork"') + fork.read_text())
    project.run("history", "import")
    assert found(project, "animal") == ["Animal capybara"]


@pytest.mark.parametrize("own_turns", [[], ["Animal capybara"]])
def test_a_fork_that_was_read_before_its_parent_does_not_keep_it(project, own_turns):
    parent = talk(project, "parent", said("Animal aardvark"))
    fork = talk(project, "fork", said(*own_turns), day=1)
    fork.write_text(parent.read_text().replace('"sessionId": "parent"', '"sessionId": "fork"') + fork.read_text())
    project.run("history", "import", fork)
    project.run("history", "import")
    project.run("history", "forget", "parent")
    assert found(project, "animal") == own_turns
    assert b"aardvark" not in written_by_rulefold()


@pytest.mark.parametrize("imports_first", [False, True])
@pytest.mark.parametrize("first", ["parent", "fork"])
def test_a_period_holds_for_copies_with_later_times(project, first, imports_first):
    files = {"parent": talk(project, "parent", said("Animal aardvark"), "codex")}
    files["fork"] = talk(project, "fork", said("Animal capybara"), "codex", day=2)
    header, own = files["fork"].read_text().splitlines(keepends=True)
    files["fork"].write_text(header + files["parent"].read_text().replace("2026-03-02", "2026-03-04") + own)
    commands = [["import", files[first]], ["import"]]
    commands.insert(2 if imports_first else 0, ["forget", "--before", "2026-03-03"])
    for command in commands:
        project.run("history", *command)
    assert found(project, "animal") == ["Animal capybara"]
    assert b"aardvark" not in written_by_rulefold()


def test_one_wrong_time_does_not_move_the_later_turns(project):
    file = talk(project, "one", said("Animal dingo", "Animal aardvark"))
    file.write_text(file.read_text().replace("2026-03-02", "2099-03-02", 1))
    project.run("history", "import")
    project.run("history", "forget", "--before", "2026-04-01")
    assert found(project, "animal") == ["Animal dingo"]


def test_what_was_forgotten_after_a_move_holds_for_what_is_brought_along(project, monkeypatch):
    write_all(project)
    project.run("history", "import")
    monkeypatch.chdir(project.root.rename(project.root.parent / "moved"))
    project.run("history", "forget", "--before", "2026-03-04")
    project.run("history", "import", "--was", project.root)
    assert found(project, "animal") == ["Animal capybara"]


def test_a_period_holds_for_what_was_not_imported_yet_and_ends_today(project):
    project.run("history", "forget", "--all")
    write_all(project)
    talk(project, "tomorrow", said("Animal dingo"), day=(date.today() - START.date()).days + 2)
    assert project.json("history", "import")["forgotten"] == 6
    assert found(project, "animal") == ["Animal dingo"]


def test_other_projects_are_forgotten_only_on_request(project, monkeypatch):
    write_all(project)
    project.run("history", "import")
    (project.root.parent / "other").mkdir()
    monkeypatch.chdir(project.root.parent / "other")
    assert project.codes("history", "forget", "talk-a", status=1) == ["unknown-conversation"]
    assert "still has 3 conversations" in project.run("history", "forget", "--all").stdout
    project.run("history", "forget", "--all", "--all-projects")
    assert not any(part in written_by_rulefold() for part in (b"aardvark", str(project.root).encode()))


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ([], 2),
        (["talk-a", "--all"], 2),
        (["--before", "March"], 2),
        (["--since", "2026-04-01", "--before", "2026-03-01"], 2),
        (["talk"], 1),
        ([""], 1),
        (["2"], 1),
        (["talk-a", "nothing"], 1),
    ],
)
def test_a_doubtful_request_removes_nothing(project, arguments, status):
    talk(project, "2bcdef78", said("Animal dingo"))
    write_all(project)
    project.run("history", "import")
    project.run("history", "forget", *arguments, status=status)
    assert len(found(project, "animal")) == 4
