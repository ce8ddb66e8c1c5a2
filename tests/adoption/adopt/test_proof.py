import pytest
from shop import files_of

from rulefold.adoption.adopt import rewriting


@pytest.mark.parametrize(("old", "new"), [("- RELEASE-3", "- "), ("tally", "sum"), ("## Billing\n", "")])
def test_a_fault_in_the_rewriting_is_caught_before_anything_is_written(shop, monkeypatch, old, new):
    moved_text = rewriting._moved_text
    monkeypatch.setattr(rewriting, "_moved_text", lambda *given: moved_text(*given).replace(old, new))
    before = files_of(shop)
    assert shop.errors("adopt")
    assert files_of(shop) == before
