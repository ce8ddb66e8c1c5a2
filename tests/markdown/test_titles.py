import pytest

from rulefold.markdown.titles import without_number


@pytest.mark.parametrize("number", ["1. ", "1.1 ", "1.1. ", "10.2.3 ", "1) ", "1、", ""])
@pytest.mark.parametrize("title", ["Close it", "2FA codes", "3.5x faster"])
def test_a_heading_loses_its_whole_number_and_no_more(number, title):
    assert without_number(number + title) == title
