import json
import subprocess
import sys

import pytest
from code_rules import SWALLOWED, places, violated_by, write_rules
from helpers import commit, git
from mcp_client import call_tools

import rulefold
from rulefold.base import limits
from rulefold.base.settings import Settings
from rulefold.selection.library import Library
from rulefold.selection.review.run import ChangeRequest, Reviewer


def test_triggered_rules_come_with_their_line_and_reason(web):
    web.write("src/new.tsx", "import a;\nuseLayoutEffect(() => {});\n")
    web.write("db/1.sql", "select 1;\n")
    web.write("notes.txt", "useEffect( eval(\n")
    found = web.json("review")
    assert found["rules"] == [
        {"ref": "web/deps", "file": "src/new.tsx", "line": 2, "why": "required by web/effects"},
        {"ref": "web/effects", "file": "src/new.tsx", "line": 2, "why": "adds `useLayoutEffect(`"},
        {"ref": "web/migrations", "file": "db/1.sql", "line": 1, "why": "the file is in its `paths`"},
    ]
    assert (found["ok"], found["violations"], found["onCompletion"]) == (True, [], ["web/finish"])


def test_only_violations_on_changed_lines_count(web):
    web.write("src/old.ts", web.read("src/old.ts") + "next();\n")
    assert web.json("review")["rules"] == []
    web.write("src/old.ts", web.read("src/old.ts") + "save().catch(() => {\n});\n")
    found = web.json("review", status=1)
    assert places(found["violations"]) == [("web/errors", "src/old.ts", 23)]
    assert (found["ok"], found["violations"][0]["message"]) == (False, "Handle it.")


def test_an_old_violation_that_gains_a_line_is_not_new(web):
    web.rule("web/blocks", violatedBy=violated_by(r"try \{[^}]*\} catch \{\}", "No."))
    web.write("src/a.ts", "try {\n  one();\n} catch {}\n")
    web.write("src/b.ts", "try {\n  one();\n} catch { report() }\n")
    commit()
    web.write("src/a.ts", "try {\n  one();\n  two();\n} catch {}\n")
    web.write("src/b.ts", "try {\n  one();\n} catch {}\n")
    assert places(web.json("review", status=1)["violations"]) == [("web/blocks", "src/b.ts", 3)]


def test_deleting_a_line_can_make_a_violation_and_moving_one_cannot(web):
    web.write("src/a.ts", "save().catch(() => {\n  report();\n});\n")
    commit()
    web.write("src/a.ts", "save().catch(() => {\n});\n")
    web.write("src/old.ts", "if (x) {\n  old().catch(() => {});\n}\n" + web.read("src/old.ts").partition("old()")[0])
    assert places(web.json("review", status=1)["violations"]) == [("web/errors", "src/a.ts", 1)]


def test_a_new_violation_around_an_old_one(web):
    web.rule("web/then", violatedBy='[{"ast": "$A.then($B)"}]')
    web.write("src/a.ts", "load()\n.then(f)\n")
    commit()
    web.write("src/a.ts", "load()\n.then(f)\n.then(g)\n")
    assert places(web.json("review", status=1)["violations"]) == [("web/then", "src/a.ts", 3)]


def test_during_a_merge_only_what_neither_branch_has_counts(web):
    git("checkout", "-b", "theirs")
    web.write("src/a.ts", "eval(theirs);\n")
    commit()
    git("checkout", "-")
    git("merge", "--no-commit", "--no-ff", "theirs")
    web.run("review", "--staged")
    web.write("src/a.ts", "eval(theirs);\neval(mine);\n")
    assert places(web.json("review", status=1)["violations"]) == [("web/eval", "src/a.ts", 2)]


def test_during_a_merge_an_old_violation_may_be_indented(web):
    git("checkout", "-b", "theirs")
    web.write("src/a.ts", "theirs();\n")
    commit()
    git("checkout", "-")
    git("merge", "--no-commit", "--no-ff", "theirs")
    web.write("src/old.ts", web.read("src/old.ts").replace("old()", "  old()"))
    assert web.json("review")["violations"] == []


def test_a_group_named_here_is_the_place_of_a_match(web):
    web.rule("web/late", violatedBy=violated_by(r"close\(\)[\s\S]*?(?P<here>write\(\))", "No."))
    web.write("src/a.ts", "close();\nrest();\nwrite();\n")
    [found] = web.json("review", status=1)["violations"]
    assert (found["line"], found["found"]) == (3, "write()")


def test_only_the_files_that_a_syntax_pattern_looks_at_are_read_whole(web):
    web.rule("web/then", violatedBy='[{"ast": "$A.then($B)"}]')
    rows = "".join(f"{number}\n" for number in range(100))
    for line in ("", "added\n"):
        commit()
        web.write("src/a.ts", rows + line)
        web.write("data.csv", rows + line)
    web.run("build")
    change = Reviewer.of(Library.in_folder(web.root / "build"), Settings()).read(ChangeRequest())
    assert {file.path: len(file.passages[0].lines) for file in change.files} == {"data.csv": 4, "src/a.ts": 101}


def test_code_that_git_takes_for_binary_is_named(web):
    web.write("src/a.ts", SWALLOWED.encode("utf-16"))
    assert web.codes("review") == ["skipped-file"]


def test_mailed_patches_with_a_list_in_their_message(web):
    for name in ("a", "b"):
        web.write(f"src/{name}.ts", SWALLOWED)
        git("add", "-A")
        git("commit", "-m", "Add\n\n+ one\n+ two")
    git("format-patch", "--no-signature", "--output=../series", "HEAD~2")
    assert len(web.json("review", "--diff", "../series", status=1)["violations"]) == 2


def test_both_engines_take_braces_for_text(web):
    web.rule("web/keys", violatedBy=violated_by("key={i}", "No."))
    web.write("src/a.tsx", "filler();\n" * 6_000 + "<li key={item.id} a={i}>\n<li key={i}>\n")
    assert [found["line"] for found in web.json("review", status=1)["violations"]] == [6_002]


def test_removed_lines_trigger_but_never_violate(web):
    web.write("src/a.ts", "one();\nuseEffect(run);\ntwo();\n")
    commit()
    web.write("src/a.ts", "one();\ntwo();\n")
    (web.root / "src/old.ts").unlink()
    [_deps, effects] = web.json("review")["rules"]
    assert (effects["line"], effects["why"]) == (2, "removes `useEffect(`")


def test_each_kind_of_change(web):
    git("branch", "base")
    web.write("src/committed.ts", SWALLOWED)
    commit()
    web.write("src/staged.ts", SWALLOWED)
    git("add", "-A")
    web.write("src/staged.ts", "mended();\n")
    web.write("src/new.ts", SWALLOWED)
    web.write(".gitignore", "ignored.ts\n")
    web.write("src/ignored.ts", SWALLOWED)
    before = web.tree(".git")

    def files(*arguments):
        return [found["file"] for found in web.json("review", *arguments, status=1)["violations"]]

    assert files() == ["src/new.ts"]
    assert files("--staged") == ["src/staged.ts"]
    assert files("base") == ["src/committed.ts", "src/new.ts"]
    assert files("base...HEAD") == ["src/committed.ts"]
    assert web.tree(".git") == before


def test_what_the_other_branch_did_since_is_no_part_of_the_change(web):
    git("checkout", "-b", "ahead")
    web.write("src/old.ts", "mended();\n")
    commit()
    git("checkout", "-")
    assert web.json("review", "ahead")["rules"] == []


@pytest.mark.parametrize("name", ["src/a b/c.ts", 'src/q"uote.ts', "src/한글 é.ts", "src/[id].ts", "src/-x.ts"])
@pytest.mark.parametrize("as_a_file", [False, True])
def test_unusual_names_and_encodings(web, name, as_a_file):
    web.write(name, b"\xef\xbb\xbf// caf\xe9\r\n\x0c\r\nsave().catch(() => {\r\n});")
    web.write("src/logo.ts", b"\0eval(x)")
    git("add", "-A")
    git("diff", "--cached", "--output=../change.diff")
    arguments = ["--diff", "../change.diff"] if as_a_file else []
    assert places(web.json("review", *arguments, status=1)["violations"]) == [("web/errors", name, 3)]


def test_a_move_or_new_line_endings_change_nothing(web):
    text = web.read("src/old.ts")
    web.write("src/old.ts", text.replace("\n", "\r\n"))
    assert web.json("review")["rules"] == []
    (web.root / "src/old.ts").unlink()
    web.write("lib/moved.ts", text)
    assert web.json("review")["rules"] == []
    web.write("lib/moved.ts", "eval(x);\n" + text)
    assert places(web.json("review", status=1)["violations"]) == [("web/eval", "lib/moved.ts", 1)]


def test_the_users_git_settings_change_nothing(web):
    for setting in ("color.ui always", "diff.noprefix true", "diff.external false", "diff.suppressBlankEmpty true"):
        git("config", *setting.split())
    web.write("a/old.ts", SWALLOWED)
    assert places(web.json("review", status=1)["violations"]) == [("web/errors", "a/old.ts", 1)]


def test_a_project_below_the_top_and_before_the_first_commit(project, monkeypatch):
    git("init")
    project.write("other/b.ts", SWALLOWED)
    project.root /= "app"
    write_rules(project)
    project.write("rulefold.toml", "")
    project.write("src/a.ts", SWALLOWED)
    monkeypatch.chdir("app/src")
    assert places(project.json("review", status=1)["violations"]) == [("web/errors", "src/a.ts", 1)]
    git("add", "-A")
    monkeypatch.setenv("GIT_DIR", str(project.root.parent / ".git"))  # as in a worktree's hook
    assert "file=app/src/a.ts," in project.run("review", "--staged", "--format", "github", status=1).stdout


@pytest.mark.parametrize(
    ("code", "lines"),
    [
        ("// rulefold-ignore eval: a reason that\n// goes on\n// eslint-disable-next-line\neval(a);\n", []),
        ("eval(a); // rulefold-ignore web/eval: a constant\neval(b);\n", [2]),
        ("// rulefold-ignore eval -- a constant\neval(a);\neval(b);\n", [3]),
        ("{/* Rulefold-Ignore: errors, eval: both are fine */}\neval(a).catch(() => {});\n", []),
        ("// rulefold-ignore eval: one\n// rulefold-ignore errors: two\neval(a).catch(() => {});\n", []),
        ("// rulefold-ignore web/errors: another rule\neval(a);\n", [2]),
        ("/* istanbul ignore next */ // rulefold-ignore eval: a constant\neval(a);\n", []),
        ("!eval(a) && // rulefold-ignore web/eval: a constant\neval(b);\n", [2]),
        ("/* rulefold-ignore web/eval: */\neval(a);\n", [2]),
        ("eval('rulefold-ignore web/eval: a string');\n", [1]),
    ],
)
def test_a_comment_with_a_reason_silences_one_violation(web, code, lines):
    web.write("src/a.ts", code)
    assert [found["line"] for found in web.json("review", status=int(bool(lines)))["violations"]] == lines


def test_silenced_violations_are_listed_and_a_missing_reason_is_named(web):
    web.write("src/a.ts", "eval(a); // rulefold-ignore eval: a constant\neval(b); // rulefold-ignore eval\n")
    text = web.run("review", status=1).stdout
    assert "Silenced: src/a.ts:1: web/eval: a constant" in text
    assert "gives no reason" in text


def test_printing_leaves_out_what_was_read(web):
    web.write("src/a.ts", "useEffect(new Function(x));\n")
    assert "BODY" not in web.run("review").stdout
    assert list(web.json("review", "--print")["texts"]) == ["web/deps", "web/effects", "web/eval", "web/finish"]
    text = web.run("review", "--read", "W2").stdout
    assert [word for word in text.split() if word.endswith("-BODY")] == ["EVAL-BODY"]
    assert "web/effects" in text


def test_formats_for_code_hosts_keep_the_changes_text_as_text(web):
    web.rule("web/any", violatedBy=violated_by(r"BAD.*", "100% no."))
    web.write("src/a,b.ts", "useEffect(BAD\r::error::x\x1b[2J);\n")
    annotations = web.run("review", "--format", "github", status=1).stdout.splitlines()
    assert annotations[0].startswith("::error file=src/a%2Cb.ts,line=1,title=web/any::")
    assert annotations[0].endswith("100%25 no.")
    assert [line.split()[0] for line in annotations[1:]] == ["::notice", "::notice"]
    [result] = json.loads(web.run("review", "--format", "sarif", status=1).stdout)["runs"][0]["results"]
    assert (result["ruleId"], result["level"]) == ("web/any", "error")
    assert "\x1b" not in web.run("review", status=1).stdout


def test_the_rules_own_files_and_ignored_ones_are_left_out(project):
    git("init")
    project.rule("web/a", "Never write BAD.", load="always", violatedBy=violated_by("BAD", "No.", matches=["BAD"]))
    project.write("rulefold.toml", '[review]\nignore = ["vendor/"]\n')
    project.run("build")
    project.run("sync", "--hooks")
    for path in ("vendor/a.js", "build/tool.js", "README.md"):
        project.write(path, "BAD\n")
    assert [found["file"] for found in project.json("review", status=1)["violations"]] == ["README.md", "build/tool.js"]


def test_files_of_an_entry_take_the_place_of_paths_and_a_disabled_rule_is_silent(web):
    web.rule("web/sql", whenCode='[{"pattern": "DROP", "files": "*.sql"}]')
    web.rule("web/off", load="never", whenCode="DROP")
    web.write("a.ts", "DROP\n")
    web.write("b.sql", "DROP\n")
    assert places(web.json("review")["rules"]) == [("web/sql", "b.sql", 1)]


def test_review_needs_no_sources(web):
    web.run("sync", "--agent", "claude")
    git("rm", "-r", "skills")
    web.write("src/a.ts", SWALLOWED)
    assert len(web.json("review", status=1)["violations"]) == 1


def test_an_ast_pattern_sees_the_whole_file_and_no_comment(web):
    rule = {"pattern": "log($$$)", "inside": {"kind": "for_statement", "stopBy": "end"}}
    web.rule("web/loops", violatedBy=json.dumps([{"ast": rule, "instead": "Log once."}]))
    loop = "for (;;) {\n" + "step('é😀');\n" * 10
    web.write("src/a.ts", loop + "}\n")
    commit()
    web.write("src/a.ts", loop + "// log(1)\nlog(2);\n}\nlog(3);\n")
    assert places(web.json("review", status=1)["violations"]) == [("web/loops", "src/a.ts", 13)]


def test_without_the_extra_it_says_what_it_skipped(web):
    web.rule("web/logs", violatedBy='[{"ast": "log($$$)", "instead": "No.", "matches": ["log(1)"]}]')
    web.write("src/a.ts", "log(1);\n")
    program = "import sys; sys.modules['ast_grep_py'] = None; from rulefold.__main__ import main; main()"
    for command in ("review", "build"):
        done = subprocess.run([sys.executable, "-c", program, command], capture_output=True, text=True, check=True)
        assert "skipped-pattern" in done.stderr
        assert "rulefold[ast]" in done.stderr


def test_a_slow_pattern_is_skipped_and_the_others_still_run(web):
    web.rule("web/slow", whenCode="'(a|aa)+$'")
    web.write("src/a.ts", "a" * 80 + "!\n" + SWALLOWED)
    found = web.json("review", status=1)
    assert [warning["code"] for warning in found["diagnostics"]] == ["skipped-pattern"]
    assert len(found["violations"]) == 1


@pytest.mark.parametrize(
    ("content", "code"),
    [
        ("Just words.\n", "bad-diff"),
        ("--- a/x\n+++ b/x\n@@ -1,5 +1,5 @@\n+cut short\n", "bad-diff"),
        ("--- a/x\n+++ b/x\n@@ -0,0 +1 @@\n+one\n+one too many\n", "bad-diff"),
        ("--- a/x\n+++ b/x\n@@ ... @@\n+uncounted\n", "bad-diff"),
        ("diff --cc x\n--- a/x\n+++ b/x\n@@@ -1 -1 +1 @@@\n++x\n", "bad-diff"),
        ("--- a/x\n".encode("utf-16"), "not-utf8"),
    ],
)
def test_a_bad_diff_is_named(web, content, code):
    web.write("change.diff", content)
    [error] = web.errors("review", "--diff", "change.diff")
    assert (error["code"], error["file"]) == (code, "change.diff")


def test_other_bad_input(web, monkeypatch):
    assert web.codes("review", "no-such-branch", status=1) == ["git-failed"]
    assert web.codes("review", "--diff", "absent.diff", status=1) == ["io-error"]
    web.run("review", "HEAD", "--diff", "-", status=2, input="")
    assert "triggers no rule" in web.run("review", "--diff", "-", input="").stdout
    monkeypatch.setattr(limits, "DIFF_BYTES", 100)
    web.write("src/a.ts", "x\n" * 100)
    assert web.codes("review", status=1) == ["too-large"]


def test_outside_a_repository_only_a_diff_serves(project):
    write_rules(project)
    assert "--diff" in project.errors("review")[0]["hint"]
    project.run("review", "--diff", "-", status=1, input=f"--- a.ts\r\n+++ a.ts\r\n@@ -0,0 +1 @@\r\n+{SWALLOWED}")


def test_a_diff_of_two_folders(web):
    diff = "--- old/db/1.sql\t2026-01-01\n+++ new/db/1.sql\t2026-01-02\n@@ -1 +1 @@\n-a\n+b\n"
    assert "web/migrations, db/1.sql:1" in web.run("review", "--diff", "-", input=diff).stdout


def test_the_python_api(web):
    web.write("src/a.ts", SWALLOWED)
    rules = rulefold.Rules()
    found = rules.review()
    assert isinstance(found, rulefold.Review)
    assert [(one.ref, one.file, one.line, one.message) for one in found.violations] == [
        ("web/errors", "src/a.ts", 1, "Handle it.")
    ]
    assert rules.review(staged=True).rules == ()
    assert rules.review(diff="--- a/b.ts\n+++ b/b.ts\n@@ -0,0 +1 @@\n+eval(x)\n").violations[0].file == "b.ts"


def test_mcp_prints_only_the_rules_that_the_client_has_not_had(web):
    web.write("src/a.ts", "useEffect(run);\n" + SWALLOWED)
    _tools, results = call_tools(("pack", {"refs": ["W2"]}), ("review", {}), ("review", {"receipt": True}))
    _pack, first, second = (text for _is_error, text in results)
    assert [word for word in first.split() if word.endswith("-BODY")] == ["ERRORS-BODY"]
    assert "src/a.ts:2: web/errors" in second
    assert "BODY" not in second
    assert '"format":2' in second
