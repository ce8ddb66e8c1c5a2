"""The log of decisions: who approved or rejected each proposal, and which tokens were created or revoked."""

from typing import Any

import sqlalchemy as sa

from rulefold.project.registry.answers import LoggedDecision
from rulefold.servers.registry.database import next_number, now
from rulefold.servers.registry.tables import decisions


def log_decision(connection: sa.Connection, workspace: str, action: str, subject: str, who: str, reason: str) -> None:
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
        )
    )


def all_decisions(connection: sa.Connection, workspace: str) -> list[LoggedDecision]:
    """The whole log, oldest first."""
    return [_as_answer(row) for row in connection.execute(_log_of(workspace))]


def decision_on(connection: sa.Connection, workspace: str, proposal_id: str) -> LoggedDecision | None:
    """What was decided on a proposal. None while it is open."""
    is_on_a_proposal = decisions.c.action.in_(["approved", "rejected"])  # a token may be named like one
    row = connection.execute(_log_of(workspace).where(decisions.c.subject == proposal_id, is_on_a_proposal)).first()
    return _as_answer(row) if row else None


def _log_of(workspace: str) -> sa.Select[Any]:
    return decisions.select().where(decisions.c.workspace == workspace).order_by(decisions.c.number)


def _as_answer(row: sa.Row[Any]) -> LoggedDecision:
    return LoggedDecision(created=row.created, action=row.action, subject=row.subject, who=row.who, reason=row.reason)
