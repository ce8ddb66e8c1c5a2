"""The page that shows what a rollback would change, and the form on it that makes one."""

from http import HTTPStatus

import sqlalchemy as sa
from fastapi import APIRouter, Response

from rulefold.servers.registry import proposals, rollbacks
from rulefold.servers.registry.dependencies import Engine
from rulefold.servers.registry.pages import changes
from rulefold.servers.registry.pages.rendering import PREFIX, FailedForm, Visit, go_to_proposal, page
from rulefold.servers.registry.pages.reviewing import Reason
from rulefold.servers.registry.pages.signing_in import FormSender, Visitor
from rulefold.servers.registry.refusal import Refusal

router = APIRouter(prefix=PREFIX)


@router.get("/{name}/rollback")
def show_rollback(visit: Visitor, engine: Engine, name: str) -> Response:
    visit.caller.require("propose")
    return _rollback_page(visit, engine, name)


@router.post("/{name}/rollback")
def roll_back(visit: FormSender, engine: Engine, name: str, reason: Reason = "") -> Response:
    visit.caller.require("propose")
    try:
        return go_to_proposal(rollbacks.roll_back(engine, visit.caller, name, reason)["id"])
    except Refusal as refusal:
        with engine.connect() as connection:
            rollback = proposals.describe(connection, visit.caller.workspace, name)["rolledBackBy"]
        if rollback and refusal.status == HTTPStatus.CONFLICT:  # as after a double click
            return go_to_proposal(rollback)
        return _rollback_page(visit, engine, name, FailedForm(refusal, reason))


def _rollback_page(visit: Visit, engine: sa.Engine, name: str, failed: FailedForm | None = None) -> Response:
    """It is refused, with the cause, where the rollback itself would be."""
    workspace = visit.caller.workspace
    with engine.connect() as connection:
        original = proposals.find(connection, workspace, name)
        writes = rollbacks.undoing_writes(connection, original)
        shown = changes.changes_by(connection, workspace, writes[: changes.FILES_OF_A_PAGE])
        is_at_once = rollbacks.needs_no_other_approval(connection, visit.caller, original)
    return page(
        "rollback",
        visit,
        failed.refusal.status if failed else HTTPStatus.OK,
        proposal={"id": proposals.id_of(original.number), "message": original.message},
        changes=shown,
        is_unfolded=changes.are_short(shown),
        file_count=len(writes),
        deleted_count=sum(write.content is None for write in writes),
        is_at_once=is_at_once,
        failed=failed,
    )
