"""Whatever is accepted as a proposal can be stored, pulled and built. The rest is refused at once, with its cause."""

import random

import pytest

from rulefold.servers.registry import documents
from rulefold.servers.registry.database import writing

RULE = {"web/rules/a.md": "A."}


@pytest.mark.parametrize("mebibytes", [7, 8])
@pytest.mark.parametrize("kind", ["binary", "text"])
def test_a_large_file_is_stored_or_refused_with_the_cause(team, machine, engine, kind, mebibytes):
    size = mebibytes << 20
    content = random.Random(1).randbytes(size) if kind == "binary" else b"'\\\"\n" * (size // 4)
    if engine.name == "mariadb" and mebibytes == 8:
        detail = team.propose(RULE | {"web/assets/large": content}, status=413)["detail"]
        assert detail.startswith("skills/web/assets/large takes 8,388,608 bytes")
        assert "max_allowed_packet" in detail
    else:
        team.approve(team.propose(RULE | {"web/assets/large": content}))
        assert machine("bob").tree("skills")["web/assets/large"] == content


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a" * 256, "255 bytes"),
        ("가" * 90 + ".md", "255 bytes"),
        ("/".join(["가" * 80] * 4), "800 bytes"),
        ("a/" * 32 + "b", "32 levels"),
        ("a\u2028b.md", "line separator"),
        ("env/pyvenv.cfg", "never read"),
        ("what?.md", "Windows allows no `?`"),
        ("c:d.md", "Windows allows no `:`"),
        ("notes./a.md", "ends with a dot"),
        ("notes /a.md", "ends with a dot or a space"),
        ("Aux.md", "device"),
        ("node_modules/a.md", "hidden"),
    ],
    ids=lambda value: value[:12],
)
def test_a_path_that_some_machine_could_not_use_is_refused(team, name, cause):
    assert cause in team.propose(RULE | {f"web/assets/{name}": "Text."}, status=422)["detail"]
    assert team.open_ids() == []


def test_the_longest_and_deepest_paths_that_are_accepted_work(team, machine):
    team.publish(
        RULE | {f"web/assets/{'a' * 255}": "Long.", f"web/{'a/' * 30}b": "Deep.", "web/assets/#1 100%.txt": ""}
    )
    bob = machine("bob")
    assert bob.tree("skills") == team.rules()
    bob.run("build")
    bob.run("sync", "--agent", "claude")
    assert bob.propose() is None


def test_such_a_path_from_the_release_is_passed_over_and_can_be_deleted(team, machine, engine):
    team.publish(RULE)
    with writing(engine, team.name) as connection:
        for name in ("a" * 256, "what?.md"):
            write = documents.Write(f"skills/web/assets/{name}", 0, b"Text.")
            documents.store(connection, team.name, write, "someone", "P-1 ", rule_set=1)
    bob = machine("bob")
    bob.edit("web/assets/what?.md", "Text", "Edited")
    team.approve(bob.propose())

    [warning] = bob.pull()["diagnostics"]
    deletion = bob.json(*warning["hint"].split("`")[1].replace("'", "").split()[1:])
    team.approve({"id": deletion["proposal"]})
    assert bob.pull()["diagnostics"] == []
    assert bob.tree("skills") == team.rules()
