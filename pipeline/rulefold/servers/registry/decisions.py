"""The log of decisions: who closed each proposal and why, and what was done to tokens and to the workspace."""

from typing import Any

import sqlalchemy as sa

from rulefold.project.registry.answers import LoggedDecision
from rulefold.servers.registry.database import next_number, now
from rulefold.servers.registry.tables import decisions

ACTIONS_ON_PROPOSALS = ("approved", "rejected", "withdrawn", "replaced")


def log_decision(
    connection: sa.Connection,
    workspace: str,
    action: str,
    subject: str,
    who: str,
    reason: str,
    is_self_approval: bool = False,
) -> None:
    """Add to the log, in the transaction that carries the decision out."""
    connection.execute(
        decisions.insert().values(
            workspace=workspace,
            number=next_number(connection, decisions, workspace),
            action=action,
            subject=subject,
            who=who,
            reason=reason,
            created=now(),
            is_self_approval=is_self_approval,
        )
    )


def all_decisions(connection: sa.Connection, workspace: str) -> list[LoggedDecision]:
    """The whole log, oldest first."""
    return [_as_answer(row) for row in connection.execute(_log_of(workspace).order_by(decisions.c.number))]


def newest_decisions(connection: sa.Connection, workspace: str, skipped: int, count: int) -> list[LoggedDecision]:
    """A part of the log, newest first."""
    query = _log_of(workspace).order_by(decisions.c.number.desc()).offset(skipped).limit(count)
    return [_as_answer(row) for row in connection.execute(query)]


def decision_on(connection: sa.Connection, workspace: str, proposal_id: str) -> LoggedDecision | None:
    """How a proposal was closed. None while it is open."""
    is_on_a_proposal = decisions.c.action.in_(ACTIONS_ON_PROPOSALS)  # a token may be named like one
    row = connection.execute(_log_of(workspace).where(decisions.c.subject == proposal_id, is_on_a_proposal)).first()
    return _as_answer(row) if row else None


def approvers(connection: sa.Connection, workspace: str) -> dict[str, str]:
    """Who approved each proposal."""
    query = sa.select(*decisions.c["subject", "who"]).where(
        decisions.c.workspace == workspace, decisions.c.action == "approved"
    )
    return {row.subject: row.who for row in connection.execute(query)}


def _log_of(workspace: str) -> sa.Select[Any]:
    return decisions.select().where(decisions.c.workspace == workspace)


def _as_answer(row: sa.Row[Any]) -> LoggedDecision:
    return LoggedDecision(
        created=row.created,
        action=row.action,
        subject=row.subject,
        who=row.who,
        reason=row.reason,
        selfApproved=row.is_self_approval,
    )
