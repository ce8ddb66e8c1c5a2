"""The placements of a plan, as one agent reads them."""

from collections import defaultdict

from rulefold.agents.sync.plan import Placement, PlacementKind, Plan
from rulefold.model.graph import Node

Places = dict[Node, dict[PlacementKind, Placement]]


def places_read_by(agent: str, plan: Plan) -> Places:
    """For each rule or skill, the first placement of each kind that the agent reads. Any key may be looked up."""
    found: Places = defaultdict(dict)
    for place in plan.placements:
        if agent in place.readers:
            found[place.subject].setdefault(place.kind, place)

    # Whoever is sent to a table reads all its rows, also those that are there for another agent.
    tables = {places["table"].target for places in found.values() if "table" in places}
    for place in plan.placements:
        if place.kind == "row" and place.file in tables:
            found[place.subject].setdefault("row", place)
    return found
