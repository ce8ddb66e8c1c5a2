import itertools
import subprocess

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from rulefold.base.globs import matches


@pytest.mark.parametrize(
    ("globs", "inside", "outside"),
    [
        ("*.sql", "db/A.SQL", "a.sqlx"),
        ("src/*.ts", "src/a.ts", "lib/src/a.ts"),
        ("./Makefile", "Makefile", "lib/Makefile"),
        ("src/**", "src/a/b.c", "lib/src/a"),
        ("docs", "a/docs/b.md", "mydocs/a"),
        ("api/", "api/a/b", "api"),
        ("**/*.{ts,tsx}", "a.tsx", "a.js"),
        (r"app/\[id\]/*", "app/[id]/page.tsx", "app/i/page.tsx"),
        ("**/*.ts !**/*.test.ts", "a/b.ts", "a/b.test.ts"),
    ],
)
def test_the_dialect(globs, inside, outside):
    assert matches(globs.split(), inside)
    assert not matches(globs.split(), outside)


NAMES = ["a", "ab", "x.ts", "Shop.Api", ".cfg", "a b", "[id]"]
PATHS = ["/".join(parts) for depth in (1, 2, 3, 4) for parts in itertools.product(NAMES, repeat=depth)]
PARTS = st.sampled_from([*NAMES[:-1], r"\[id\]", "*", "**", "a*", "*.ts", "*.API", "*.*", "?", "[ab]", "[!a]"])


@st.composite
def globs(draw):
    parts = draw(st.lists(PARTS, min_size=1, max_size=3))
    # docs/agents.md names the exception: to us, `a/**/` is the same as `a/**`.
    ending = "" if parts[-1] == "**" else draw(st.sampled_from(["", "/"]))
    return draw(st.sampled_from(["", "/"])) + "/".join(parts) + ending


@pytest.fixture(scope="module")
def ignored_by_git(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)

    def ignored(patterns):
        (folder / ".gitignore").write_text("\n".join(patterns))
        settings = ["-c", "core.ignoreCase=true", "-c", "core.excludesFile="]
        command = ["git", *settings, "check-ignore", "--no-index", "--stdin", "-z"]
        answer = subprocess.run(command, cwd=folder, input="\0".join(PATHS), text=True, capture_output=True)
        assert answer.returncode in (0, 1), answer.stderr
        return set(answer.stdout.split("\0")) - {""}

    return ignored


@given(patterns=st.lists(globs(), min_size=1, max_size=2))
@example(patterns=["ab/*"])
@example(patterns=["a/Shop.Api"])
@example(patterns=["/*"])
@example(patterns=["a/*", "!a/ab"])
def test_globs_match_what_git_ignores(ignored_by_git, patterns):
    assert {path for path in PATHS if matches(patterns, path)} == ignored_by_git(patterns)
