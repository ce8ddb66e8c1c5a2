"""Machines' `stats` counts, totalled by day. Nothing is tuned from them."""

from typing import Any

import sqlalchemy as sa

from rulefold.servers.registry.access import Caller, hashed
from rulefold.servers.registry.bodies import Usage
from rulefold.servers.registry.database import writing
from rulefold.servers.registry.tables import usage


def receive(engine: sa.Engine, caller: Caller, sent: Usage) -> None:
    """A machine sends its totals, so sending twice counts once. A count never falls, though a log is cut."""
    key = {"workspace": caller.workspace, "machine": hashed(f"{caller.name} {sent.machine}")}
    days = {count.day.isoformat() for count in sent.counts}
    own = (
        usage.c.workspace == key["workspace"],
        usage.c.machine == key["machine"],
        usage.c.day >= min(days, default="9"),
    )
    with writing(engine, caller.workspace) as connection:
        rows = connection.execute(sa.select(*usage.c["day", "ref", "event", "count"]).where(*own))
        counts = {(row.day, row.ref, row.event): row[3] for row in rows}
        for item in sent.counts:
            what = (item.day.isoformat(), item.ref, item.event)
            counts[what] = max(counts.get(what, 0), item.count)
        if counts:
            connection.execute(usage.delete().where(*own))
            values = [
                key | {"day": day, "ref": ref, "event": event, "count": n} for (day, ref, event), n in counts.items()
            ]
            connection.execute(usage.insert(), values)


def totals(connection: sa.Connection, workspace: str, since: str) -> list[dict[str, Any]]:
    what = usage.c["day", "ref", "event"]
    query = (
        sa.select(*what, sa.func.sum(usage.c["count"]).label("total"), sa.func.count().label("machines"))
        .group_by(*what)
        .order_by(*what)
    )
    rows = connection.execute(query.where(usage.c.workspace == workspace, usage.c.day >= since))
    return [{"day": r.day, "ref": r.ref, "event": r.event, "count": int(r.total), "machines": r.machines} for r in rows]
