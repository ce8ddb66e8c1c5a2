"""Sharing how often each rule is used with the rest of the team."""

import hashlib
import platform
from collections import Counter
from datetime import date
from pathlib import Path

from rulefold.files.usage_log import RULE_EVENTS, read_log
from rulefold.project.registry.answers import UsageTotal
from rulefold.project.registry.client import Client

_COUNTS_PER_REQUEST = 4_000  # which stays under the server's limit on bodies


def team_usage(client: Client, root: Path, since: date | None, send_first: bool) -> list[UsageTotal]:
    """The whole team's counts, by day. With `send_first`, they include this project's up to now."""
    if send_first:
        send_usage(client, root)
    return client.usage_totals(since)


def send_usage(client: Client, root: Path) -> None:
    """Send the totals of a project's usage log. Sending them again counts nothing twice."""
    totals = Counter((use.day, use.subject, use.event) for use in read_log(str(root)) if use.event in RULE_EVENTS)
    counts = [{"day": day, "ref": ref, "event": event, "count": count} for (day, ref, event), count in totals.items()]
    machine = _machine_id(root)
    for start in range(0, len(counts), _COUNTS_PER_REQUEST):
        client.send_counts(machine, counts[start : start + _COUNTS_PER_REQUEST])


def _machine_id(root: Path) -> str:
    """Tells this checkout on this machine from any other, without naming either."""
    return hashlib.sha256(f"{platform.node()} {root.resolve()}".encode(errors="replace")).hexdigest()
