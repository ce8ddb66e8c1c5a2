from helpers import commit

OLD = "# Work\n\nDelegate large searches, but keep reports short, since they stay in context.\n"


def kinds(project, *arguments):
    return [found["kind"] for found in project.json("audit", *arguments, status=1)["findings"]]


def test_a_finding_has_both_positions_and_texts(project):
    project.write("old.md", OLD)
    project.write("new.md", "# Work\n\n\nReports stay in context.\n")
    [found] = project.json("audit", "old.md", "new.md", status=1)["findings"]
    assert found["old"] == {"file": "old.md", "line": 3, "text": OLD.split("\n")[2]}
    assert found["new"] == {"file": "new.md", "line": 4, "text": "Reports stay in context."}
    assert "old old.md:3: Delegate" in project.run("audit", "old.md", "new.md", status=1).stderr


def test_moving_between_files_is_no_finding_and_a_deleted_rule_is_one(project):
    project.write("a/one.md", "# One\n\nClose each file. Flush buffers first.\n")
    project.write("a/two.md", "# Two\n\nPin dependencies. Review their licences.\n")
    project.write("b/all.md", "\ufeff# One\r\n\r\nFlush buffers first.\r\nClose each file.\r\n")
    assert kinds(project, "a", "b") == ["lost-rule"]
    project.write("b/deep/other.md", "Review their licences. Pin dependencies.\n")
    project.run("audit", "a", "b")


def test_a_revision_against_the_working_tree(project):
    project.rule("web/io", "Close each file.", impact="HIGH", requiresSelected="other")
    project.write("CLAUDE.md", OLD)
    commit()
    project.run("audit", "HEAD")
    project.rule("web/io", "Close each file.", impact="LOW")
    project.write("CLAUDE.md", "# Work\n\nDelegate large searches.\n")
    assert kinds(project, "HEAD") == ["weakened-routing"] * 2
    assert kinds(project, "HEAD", "CLAUDE.md") == kinds(project, "HEAD:CLAUDE.md") == ["lost-half"]
    assert project.errors("audit", "no-such-revision")[0]["code"] == "git-failed"


def test_an_accepted_change_stays_accepted_until_it_changes_again(project):
    project.write("old.md", "Wait 30 seconds.\n")
    project.write("new.md", "Wait 60 seconds.\n")
    [found] = project.json("audit", "old.md", "new.md", status=1)["findings"]
    project.run("audit", "old.md", "new.md", "--accept", found["id"], status=2)
    project.run("audit", "old.md", "new.md", "--accept", found["id"], "--reason", 'The "slow" hosts')
    project.write("new.md", "A new opening.\n\nWait 60\nseconds.\n")
    assert len(project.json("audit", "old.md", "new.md")["accepted"]) == 1
    project.write("new.md", "Wait 90 seconds.\n")
    assert kinds(project, "old.md", "new.md") == ["changed-number"]
    project.write("audit-accepted.toml", '[[accepted]]\nid = "abc"\n')
    assert "without a reason" in project.errors("audit", "old.md", "new.md")[0]["message"]


def test_more_cue_words(project):
    project.write("old.md", "Hemligheter loggas aldrig av tjänsten.\n")
    project.write("new.md", "Hemligheter loggas av tjänsten.\n")
    project.run("audit", "old.md", "new.md")
    project.write("rulefold.toml", '[audit.cues]\nnegation = ["aldrig"]\n')
    assert kinds(project, "old.md", "new.md") == ["flipped"]


def test_a_free_paraphrase_is_handed_to_a_reader(project):
    project.write("old.md", "If a key leaks, rotate it at once. Then tell the owner which hosts it could reach.\n")
    project.write("new.md", "Rotate leaked keys right away, and let the owner know what machines it unlocked.\n")
    assert project.codes("audit", "old.md", "new.md") == ["rewritten"]
    project.run("audit", "old.md", "new.md", "--strict", status=1)
