from concurrent.futures import ThreadPoolExecutor

import pytest

from rulefold.base.matching import guard_matches


@pytest.mark.parametrize("in_a_thread", [False, True])
def test_a_guard_matches_alike_and_times_out_in_any_thread(in_a_thread):
    def run(*arguments):
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(guard_matches, *arguments).result() if in_a_thread else guard_matches(*arguments)

    assert run("", r"push.*-f(?!ix)", "git push -f")
    assert not run("", r"push.*-f(?!ix)", "git push -fix")
    with pytest.raises(TimeoutError):
        run("", "^(a|a)+$", "a" * 80 + "b")


@pytest.mark.parametrize("length", [400_000, 30_000_000])
def test_a_long_text_is_no_way_around_the_time_out(length):
    with pytest.raises(TimeoutError):
        guard_matches("", r"\s+[xy]", " " * length)
