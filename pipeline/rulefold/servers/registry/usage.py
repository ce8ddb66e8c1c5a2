"""Machines' `stats` counts, totalled by day. Nothing is tuned from them."""

from datetime import date

import sqlalchemy as sa

from rulefold.project.registry.answers import UsageTotal
from rulefold.servers.registry.access import Caller, hashed
from rulefold.servers.registry.bodies import Usage
from rulefold.servers.registry.database import writing
from rulefold.servers.registry.tables import usage


def receive(engine: sa.Engine, caller: Caller, sent: Usage) -> None:
    """Store one machine's counts.

    A machine sends its totals, so sending twice counts once. A count never falls, though the machine's log is cut.
    """
    if not sent.counts:
        return
    machine = hashed(f"{caller.name} {sent.machine}")  # so that nobody can send counts as someone else
    first_day = min(item.day for item in sent.counts).isoformat()
    is_affected = (usage.c.workspace == caller.workspace) & (usage.c.machine == machine) & (usage.c.day >= first_day)

    with writing(engine, caller.workspace) as connection:
        stored = connection.execute(sa.select(*usage.c["day", "ref", "event", "count"]).where(is_affected))
        counts = {(day, ref, event): count for day, ref, event, count in stored}
        for item in sent.counts:
            key = (item.day.isoformat(), item.ref, item.event)
            counts[key] = max(counts.get(key, 0), item.count)

        # Replacing the rows works in every database, while each has its own way to insert or update.
        rows = [
            {"workspace": caller.workspace, "machine": machine, "day": day, "ref": ref, "event": event, "count": count}
            for (day, ref, event), count in counts.items()
        ]
        connection.execute(usage.delete().where(is_affected))
        connection.execute(usage.insert(), rows)


def totals(connection: sa.Connection, workspace: str, since: date) -> list[UsageTotal]:
    """The counts of all machines together, from a day on."""
    key = usage.c["day", "ref", "event"]
    query = (
        sa.select(*key, sa.func.sum(usage.c["count"]).label("total"), sa.func.count().label("machines"))
        .where(usage.c.workspace == workspace, usage.c.day >= since.isoformat())
        .group_by(*key)
        .order_by(*key)
    )
    return [
        UsageTotal(day=row.day, ref=row.ref, event=row.event, count=int(row.total), machines=row.machines)
        for row in connection.execute(query)
    ]
