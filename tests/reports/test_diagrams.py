import pytest


@pytest.fixture
def chain(project):
    project.write("skills/end/metadata.json", {"extends": ["base"]})
    project.rule("base/z")
    project.rule("end/a", requiresSelected="b [1]")
    project.rule("end/b [1]", title="B", reviewWith="c")
    project.rule("end/c", reviewWith="base/z")
    return project


def test_mermaid_and_dot(chain):
    mermaid = chain.run("graph").stdout
    assert mermaid == chain.run("graph", "--format", "mermaid").stdout
    for line in (
        'E2["E2 b #91;1#93;"]',
        "E1 -->|requiresSelected| E2",
        "E2 -.->|reviewWith| E3",
        "skill1 -->|required| skill0",
    ):
        assert line in mermaid
    assert '"end/c" -> "base/z" [label=reviewWith, style=dashed];' in chain.run("graph", "--format", "dot").stdout


def test_around_one_rule(chain):
    near = chain.json("graph", "E2")
    assert [node["ref"] for node in near["nodes"]] == ["end/a", "end/b [1]", "end/c"]
    assert near["edges"][0] == {"source": "end/a", "target": "end/b [1]", "kind": "requiresSelected"}
    assert list(near["edges"][0]) == ["kind", "source", "target"]
    assert len(chain.json("graph", "E2", "--depth", 2)["nodes"]) == 4


def test_depth_counts_the_shortest_way_round_a_cycle(project):
    for rule, target in zip("abcdef", "bcdefa", strict=True):
        project.rule(f"ring/{rule}", reviewWith=target)
    for depth, expected in ((0, "a"), (1, "abf"), (2, "abcef"), (10**9, "abcdef")):
        nodes = project.json("graph", "ring/a", "--depth", depth)["nodes"]
        assert [node["title"] for node in nodes] == list(expected)


def test_from_a_subfolder(chain, monkeypatch):
    from_root = chain.run("graph").stdout
    monkeypatch.chdir("skills/end/rules")
    assert chain.run("graph").stdout == from_root
