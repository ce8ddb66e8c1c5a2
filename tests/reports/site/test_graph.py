import random
from itertools import pairwise

import pytest

from rulefold.reports.site.drawing.columns import column_numbers
from rulefold.reports.site.drawing.rows import Slot, arrange

# Walks along each arrow as the browser draws it.
FAULTS = """() => [...document.querySelectorAll(".graph")].flatMap((graph) => {
    const boxes = [...graph.querySelectorAll(".box")].map((box) => [box.dataset.ref, box.parentNode.getBBox()]);
    const holds = (box, { x, y }, margin) =>
        x > box.x - margin && x < box.x + box.width + margin && y > box.y - margin && y < box.y + box.height + margin;
    const boxesAt = (point, margin) => boxes.filter(([, box]) => holds(box, point, margin)).map(([ref]) => ref);
    const frame = { x: 0, y: 0, width: graph.width.baseVal.value, height: graph.height.baseVal.value };

    const faults = boxes.filter(([, box]) => boxesAt(box, 1).length > 1).map(([ref]) => `${ref} overlaps`);
    for (const arrow of graph.querySelectorAll(".arrow")) {
        const { source, target } = arrow.dataset;
        const length = arrow.getTotalLength();
        const ends = [0, length].flatMap((along) => boxesAt(arrow.getPointAtLength(along), 1));
        if (ends.join() !== [source, target].join()) faults.push(`${source} to ${target} joins ${ends}`);
        for (let along = 6; along < length - 6; along += 12) {
            const point = arrow.getPointAtLength(along);
            const met = boxesAt(point, 0);
            if (met.length || !holds(frame, point, 0)) faults.push(`${source} to ${target} runs through ${met}`);
        }
    }
    return faults;
})"""


@pytest.mark.browser
def test_no_arrow_of_the_example_handbooks_runs_through_a_box(shipped, visitor):
    edges = [edge for edge in shipped.json("graph")["edges"] if "/" in edge["source"]]
    page = visitor.open("graph.html")
    assert page.locator(".graph .arrow").count() == len(edges)
    assert page.evaluate(FAULTS) == []


@pytest.mark.browser
def test_no_arrow_of_random_graphs_with_cycles_runs_through_a_box(project, visitor):
    arrows = 0
    for seed in range(16):
        chance = random.Random(seed)
        names = [f"r{number}" for number in range(chance.randint(4, 24))]
        for name in names:  # each has an edge out, so there is a cycle
            targets = chance.sample([other for other in names if other != name], chance.randint(1, 1 + seed % 3))
            project.rule(f"g{seed}/{name}", reviewWith=", ".join(targets))
            arrows += len(targets)
    project.run("site", "--to", "site")
    page = visitor.open("graph.html")
    assert page.locator(".graph .arrow").count() == arrows
    assert page.evaluate(FAULTS) == []
    for seed in range(16):
        assert visitor.open(f"g{seed}/rules/r0.html").evaluate(FAULTS) == []
        assert page.locator(".graph .arrow").count() > 0


@pytest.mark.browser
def test_a_box_picks_out_its_arrows_and_leads_to_its_rule(shipped, visitor):
    page = visitor.open("graph.html")
    dashes = {
        page.locator(f".graph .{kind}").first.evaluate("arrow => getComputedStyle(arrow).strokeDasharray")
        for kind in ("requiresSelected", "reviewWith")
    }
    assert len(dashes) == 2
    box = page.locator(".box[data-ref='react/security-authorize-actions']")
    box.focus()
    assert page.locator(".graph").first.locator(".arrow:not(.faded)").count() == 2
    box.press("Enter")
    page.wait_for_url("**/react/rules/security-authorize-actions.html")
    assert page.locator(".box[aria-current]").inner_text().startswith("R26")


def test_a_group_with_too_many_edges_is_drawn_only_rule_by_rule(project):
    names = [f"r{number}" for number in range(26)]
    for name in names:
        project.rule(f"web/{name}", reviewWith=", ".join(other for other in names if other != name))
    project.run("site", "--to", "site")
    assert "too many edges" in project.read("site/graph.html")
    assert project.read("site/web/rules/r0.html").count("data-source=") == 50


def test_only_an_edge_that_closes_a_cycle_points_backwards():
    assert column_numbers([("c", "d"), ("b", "c"), ("a", "b"), ("e", "d")]) == {"a": 0, "b": 1, "c": 2, "e": 2, "d": 3}
    ring = [(str(number), str((number + 1) % 6)) for number in range(6)]
    columns = column_numbers(ring)
    assert sum(columns[source] > columns[target] for source, target in ring) == 1


@pytest.mark.parametrize("seed", range(5))
def test_a_shuffled_tree_is_drawn_without_crossings(seed):
    chance = random.Random(seed)
    columns = [[Slot(10) for _ in range(size)] for size in (1, 4, 9, 20)]
    for parents, children in pairwise(columns):
        for child in children:
            parent = chance.choice(parents)
            parent.right.append(child)
            child.left.append(parent)
    arrange(columns)
    for column in columns[1:]:
        heights_of_parents = [slot.left[0].middle for slot in sorted(column, key=lambda slot: slot.middle)]
        assert heights_of_parents == sorted(heights_of_parents)
