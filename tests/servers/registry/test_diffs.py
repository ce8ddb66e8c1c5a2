import subprocess

from hypothesis import given
from hypothesis import strategies as st

from rulefold.servers.registry.diffs import compare_file, compare_words, diff_file
from rulefold.servers.registry.pages.changes import shown_change

LINES = st.lists(st.sampled_from(["a", "b c", "b d", "", "-- e", "가\u00a0나", "\x0c"]), min_size=1, max_size=25)


def as_file(lines):
    return "".join(f"{line}\n" for line in lines).encode()


@given(old=LINES, new=LINES)
def test_git_can_apply_a_diff(tmp_path_factory, old, new):
    if old != new:
        file = tmp_path_factory.mktemp("diff") / "file"
        file.write_bytes(as_file(old))
        diff = diff_file("file", as_file(old), as_file(new))
        subprocess.run(["git", "apply", "--whitespace=nowarn"], input=diff.encode(), cwd=file.parent, check=True)
        assert file.read_bytes() == as_file(new)


@given(st.text(), st.text())
def test_marking_words_loses_no_character(old, new):
    assert ["".join(run.text for run in side) for side in compare_words(old, new)] == [old, new]


@given(LINES, LINES)
def test_each_line_on_a_page_is_that_of_its_number(old, new):
    for hunk in shown_change("file", as_file(old), as_file(new), most_lines=100).hunks:
        for line in hunk:
            source = (old if line.kind == "removed" else new)[line.number - 1]
            assert "".join(run.text for run in line.runs) == source.replace("\x0c", "\\x0c")


def test_one_change_in_a_long_file_is_one_line():
    lines = [f"Line {number}." for number in range(50_000)]
    diff = compare_file(as_file(lines), as_file([*lines[:25_000], "New.", *lines[25_000:]]))
    assert (diff.lines_that_are("added"), diff.lines_that_are("removed")) == (1, 0)
