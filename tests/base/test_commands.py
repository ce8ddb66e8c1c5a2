"""`whenCommand` patterns against command lines."""

import random
import shlex

import pytest

from rulefold.base.commands import check_command, command_matches
from rulefold.base.shell import simple_commands

COMMITS = [
    "git commit",
    "git -C app commit -m x",
    "git -c a=b --no-pager commit",
    "git --git-dir=.git commit",
    "a&&git commit",
    "a; b | git commit -F -",
    "a &\r\ngit commit\r\n",
    "(cd app; git commit)",
    "{ git commit; }",
    "echo $(git commit)",
    'echo "done: $(git commit -m "a b")"',
    "echo `git commit`",
    "diff <(git commit) f",
    "FOO=1 BAR='a b' git commit",
    "env -u A B=1 sudo -u me time command git commit",
    "ls | xargs -n 1 git commit",
    "timeout -s KILL 5 git commit",
    "/usr/bin/git commit",
    "git.exe commit",
    r'& "C:\Program Files\Git\cmd\Git.exe" commit',
    r"C:\Git\git.exe commit",
    r"\git 'commit'",
    'bash -lc "git commit"',
    "bash -euo pipefail -c 'a && sh -c \"git commit\"'",
    'powershell.exe -NoProfile -Command "git commit"',
    "eval 'git commit'",
    "if true; then git commit; fi",
    "for f in a b; do git commit; done",
    "case $x in a) git commit;; esac",
    "git \\\n  commit",
    "2>&1 >log git commit",
    "git commit>log",
    "echo a#b; git commit",
    "echo $((1<<2))\ngit commit",
    "cat <<<word\ngit commit",
    "# it's time\ngit commit",
    "cat <<-A <<'B'\n\tit's\n\tA\n\"\nB\ngit commit",
    "git commit -m \"$(cat <<'EOF'\nIt's done (really\nEOF\n)\"",
    "echo \"$(cat <<'EOF'\nIt's done\nEOF)\" && git commit",
    "git commit -m 'never closed",
]
NO_COMMITS = [
    "",
    "git",
    'echo "git commit"',
    "echo git commit",
    "sudo echo git commit",
    "echo 'a; git commit'",
    r"echo a\; git commit",
    r"echo $'it\'s; git commit'",
    "echo '$(git commit)'",
    "echo $(date) git commit",
    "grep 'git commit' f",
    "git log --grep commit",
    "git --no-pager log commit",
    "git -C commit status",
    "git commit-tree",
    "legit commit",
    "git > commit",
    "git; commit",
    "a # && git commit",
    "words=(git commit)",
    "command -v git commit",
    "bash run.sh -c 'git commit'",
    "cat <<EOF\ngit commit\nEOF",
    "cat <<EOF\r\n EOF\r\ngit commit\r\nEOF\r\n",
    'gh pr create --body "$(cat <<\'EOF\'\nIt\'s "so")\ngit commit\nEOF\n)"',
]


@pytest.mark.parametrize("command", COMMITS + NO_COMMITS)
def test_a_command_is_split_as_a_shell_would(command):
    assert command_matches(["npm publish", "git commit"], command) == (command in COMMITS)


@pytest.mark.parametrize(
    ("pattern", "matching", "other"),
    [
        ("gh pr create", "gh -R a/b pr create --fill", "gh pr view create"),
        ("git push --force", "git push origin main --force", "git push --force-with-lease"),
        ("git push origin main", "git push -u origin main", "git push origin next"),
        ("rm -rf", "rm -f -vr x", "rm -r x"),
        ("deploy --env=prod", "deploy --env prod", "deploy --env=test"),
        ("make release*", "make -j4 V=1 clean release-notes", "make -C release test"),
        ("./scripts/release.sh", "bash scripts/release.sh", "cat scripts/release.sh"),
        ("./scripts/release.sh", "cd scripts && ./release.sh", "other/release.sh"),
        ("pnpm publish", "pnpm --filter x publish", "pnpm --filter publish build"),
        ("pnpm release", "pnpm -r run release", "pnpm run build release"),
        ("pnpm run release", "pnpm release", "pnpm add release"),
        ("yarn publish", "yarn workspace x publish", "yarn workspace publish build"),
        ("wrangler deploy", "npx -y wrangler@4 deploy", "npx wrangler dev"),
        ("wrangler deploy", "pnpm -F x exec wrangler deploy", "pnpm add wrangler deploy"),
        ("pytest", "uv run --with x python3.12 -m pytest", "uv add pytest"),
        ("python -m build", "python3 -m build", "python build"),
        ("cargo publish", "cargo +nightly publish", "cargo help publish"),
        ("kubectl delete", "kubectl --context prod delete pod", "kubectl get delete"),
        ("sudo", "a | sudo tee f", "man sudo"),
    ],
)
def test_a_pattern_names_operands_in_order_and_options_anywhere(pattern, matching, other):
    check_command(pattern)
    assert command_matches([pattern], pattern)
    assert command_matches([pattern], matching)
    assert not command_matches([pattern], other)


@pytest.mark.parametrize(
    "pattern",
    ["", " ", "a && b", "a | b", "a\nb", "a 'b", "--force", "A=1", "git push <remote>", "a ...", "a $B", "# a"],
)
def test_a_pattern_that_can_never_match_is_refused(pattern):
    with pytest.raises(ValueError, match=r"\w"):
        check_command(pattern)


def test_quoted_words_come_back_as_they_were():
    chance = random.Random(1)
    for _ in range(2000):
        words = ["".join(chance.choices("ab1 \n\\'\"$()`<>;&|#=é", k=chance.randrange(6))) for _ in range(4)]
        assert simple_commands(shlex.join(words)) == [words]


def test_surroundings_do_not_change_the_answer():
    chance = random.Random(2)
    frames = ["a && {}", "({}\n)", "if a; then {}\nfi", 'echo "$( {}\n)"', "{}\nb 'git commit'", "cat <<X\n'\nX\n{}"]
    for _ in range(1000):
        runs = chance.random() < 0.5
        command = chance.choice(["git commit", "git -C 'a b' commit"] if runs else ["echo git commit", "git log"])
        for _ in range(chance.randrange(4)):
            command = chance.choice([*(frame.format(command) for frame in frames), f"sh -c {shlex.quote(command)}"])
        assert command_matches(["git commit"], command) == runs, command
        assert not command_matches(["git commit"], f"echo {shlex.quote(command)}")


def test_no_text_raises():
    chance = random.Random(3)
    pieces = [*" \n\\'\"$()`<>;&|#=*[\0", "<<", "git", "commit", "bash", "-c", "sudo", "-u", "timeout", "uv", "run"]
    for _ in range(5000):
        text = chance.choice(["", " "]).join(chance.choices(pieces, k=chance.randrange(12)))
        assert command_matches([text, "git commit"], f"git commit\n{text}")
        command_matches(["git commit"], text)


@pytest.mark.parametrize("piece", ["$(", "((a", "sudo ", "eval ", "a'b'", "<<a ", "git -a ", "1", "A=1 "])
def test_a_huge_command_is_read_to_its_end(piece):
    assert command_matches(["git commit"], piece * 50_000 + "; git commit")
