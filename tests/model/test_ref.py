import pytest

from rulefold.base.diagnostics import RulefoldError
from rulefold.base.formats import dump_json, load_json
from rulefold.model.ref import RuleRef


@pytest.mark.parametrize(("written", "ref"), [("keys", "web/keys"), ("keys.md", "web/keys"), ("db/keys", "db/keys")])
def test_an_author_may_leave_out_their_own_skill(written, ref):
    assert RuleRef.written_in("web", written) == ref
    assert RuleRef(ref).seen_from("web") == written.removesuffix(".md")


def test_a_ref_is_stored_as_text_and_read_back_as_a_ref():
    [ref] = load_json(dump_json([RuleRef.of("web", "keys")]), list[RuleRef], "refs.json")
    assert (ref.skill, ref.id) == ("web", "keys")
    with pytest.raises(RulefoldError, match="bad-value"):
        load_json(b"[1]", list[RuleRef], "refs.json")
