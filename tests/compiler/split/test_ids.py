import pytest

from rulefold.compiler.split.ids import rule_file_name
from rulefold.model.layout import rule_id_of


def test_rules_of_one_title_get_their_section_and_then_a_number(project):
    rule = "### Close it\n\nText.\n\n"
    project.write("guide.md", f"## Files\n\n{rule}### 404 pages\n\nText.\n\n## Sockets\n\n{rule}{rule}")
    result = project.json("split", "guide.md", "--to", "io", "--level", "3")
    assert result["rules"] == ["close-it", "rule-404-pages", "sockets-close-it", "sockets-close-it-2"]


@pytest.mark.parametrize("total", [999, 1000, 12_345])
def test_file_names_keep_their_order_and_their_id(total):
    names = [rule_file_name("close", number, total) for number in range(1, total + 1)]
    assert names == sorted(set(names))
    assert {rule_id_of(name) for name in names} == {"close"}
