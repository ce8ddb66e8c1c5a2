"""Properties of the readers of transcripts."""

import shutil

import pytest
from conversations import archive, steps_in, talk
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from transcripts import CLIENTS, LINES, Conversation, write_lines

pytestmark = pytest.mark.parametrize("agent", CLIENTS)
quickly = settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])

TEXTS = st.text('ab 한字\n"\\é', min_size=1, max_size=12).map(str.strip).filter(bool)
STEPS = st.lists(
    st.dictionaries(st.sampled_from(["person", "agent", "command"]), TEXTS, min_size=1, max_size=1), min_size=1
)
ANY_JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from(["", "user", "text", "\0", "/", "/\ud83d/a", "/a" * 3000, "9999-99", "*** "]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "text", "id"]), inner),
    max_leaves=4,
)


def start_afresh():
    shutil.rmtree(archive().parent, ignore_errors=True)


@quickly
@given(STEPS, st.lists(st.floats(0, 1), max_size=3))
def test_wherever_the_imports_fall_in_a_growing_file_each_step_is_stored_once(project, agent, steps, shares):
    start_afresh()
    file = talk(project, "one", steps, agent)
    whole = file.read_bytes()
    for share in [*sorted(shares), 1]:
        file.write_bytes(whole[: round(share * len(whole))])
        project.run("history", "import")
    assert steps_in(project, "one") == [pair for step in steps for pair in step.items()]


def places_in(value):
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from places_in(value[key])


@quickly
@given(st.data())
def test_no_value_in_a_record_stops_an_import(project, agent, data):
    start_afresh()
    steps = [{"person": "A"}, {"hook": "B"}, {"command": "C"}, {"edit": "d", "old": "e", "new": "f"}, {"agent": "G"}]
    lines = list(LINES[agent](Conversation("one", project.root, steps)))
    for holder, key in data.draw(st.lists(st.sampled_from(list(places_in(lines))), min_size=1, max_size=6)):
        holder[key] = data.draw(ANY_JSON)
    write_lines(project.root / "saved/one.jsonl", lines)
    assert project.json("history", "import", "saved")["ok"]
