"""The list of proposals, a proposal's own page, and the forms on it."""

from http import HTTPStatus
from typing import Annotated, Literal

import sqlalchemy as sa
from fastapi import APIRouter, Form, Response

from rulefold.project.registry.answers import ProposalDetails, ProposalStatus
from rulefold.servers.registry import bodies, deciding, proposals, proposing, rollbacks
from rulefold.servers.registry.dependencies import Engine
from rulefold.servers.registry.evidence import NOT_AUDITED
from rulefold.servers.registry.pages import changes
from rulefold.servers.registry.pages.rendering import PREFIX, FailedForm, PageNumber, Visit, go_to_proposal, page
from rulefold.servers.registry.pages.signing_in import FormSender, Visitor
from rulefold.servers.registry.refusal import Refusal
from rulefold.servers.registry.rejected import PROPOSED_AGAIN
from rulefold.servers.registry.undoing import UNDOES_APPROVED

_PROPOSALS_OF_A_PAGE = 50
_SHOWN_APART = (UNDOES_APPROVED, PROPOSED_AGAIN, NOT_AUDITED)  # from the build's own diagnostics
_SECONDS_TO_EXAMINE = 2  # the list waits no longer to start on a proposal; its own page always does

router = APIRouter(prefix=PREFIX)
Reason = Annotated[bodies.FormRemark, Form()]


@router.get("")
def list_proposals(
    visit: Visitor, engine: Engine, status: ProposalStatus | None = None, part: PageNumber = 1
) -> Response:
    workspace = visit.caller.workspace
    proposing.examine_open_ones_again(engine, workspace, _SECONDS_TO_EXAMINE)
    with engine.connect() as connection:
        skipped = (part - 1) * _PROPOSALS_OF_A_PAGE
        found = proposals.summaries(connection, workspace, status, skipped, _PROPOSALS_OF_A_PAGE + 1)
    listed, has_more = found[:_PROPOSALS_OF_A_PAGE], len(found) > _PROPOSALS_OF_A_PAGE
    return page("proposals", visit, proposals=listed, chosen_status=status, part=part, has_more=has_more)


@router.get("/{name}")
def show_proposal(visit: Visitor, engine: Engine, name: str, part: PageNumber = 1, unfold: bool = False) -> Response:
    return _proposal_page(visit, engine, name, part, unfold)


@router.get("/{name}/files/{path:path}")
def show_file(visit: Visitor, engine: Engine, name: str, path: str) -> Response:
    """The diff of one file, which may be too long to stand among the others."""
    with engine.connect() as connection:
        proposal = proposals.find(connection, visit.caller.workspace, name)
        write = next((write for write in proposals.writes_of(connection, proposal) if write.path == path), None)
        if write is None:
            raise Refusal(HTTPStatus.NOT_FOUND, "this proposal does not change that file")
        change = changes.change_by(connection, visit.caller.workspace, write, changes.LINES_OF_A_PAGE)
    return page("proposed_file", visit, proposal_id=proposals.id_of(proposal.number), change=change)


@router.post("/{name}/decision")
def decide(
    visit: FormSender,
    engine: Engine,
    name: str,
    verdict: Annotated[Literal["approve", "reject"], Form()],
    reason: Reason = "",
) -> Response:
    try:
        visit.caller.require("approve")
        deciding.decide(engine, visit.caller, name, approve=verdict == "approve", reason=reason)
    except Refusal as refusal:
        if not _has_closed_it(visit, engine, name, "approved" if verdict == "approve" else "rejected"):
            return _proposal_page(visit, engine, name, failed=FailedForm(refusal, reason))
    return go_to_proposal(_described(visit, engine, name)["id"])


@router.post("/{name}/withdrawal")
def withdraw(visit: FormSender, engine: Engine, name: str, reason: Reason = "") -> Response:
    try:
        visit.caller.require("propose")
        proposing.withdraw(engine, visit.caller, name, reason)
    except Refusal as refusal:
        if not _has_closed_it(visit, engine, name, "withdrawn"):
            return _proposal_page(visit, engine, name, failed=FailedForm(refusal, reason))
    return go_to_proposal(_described(visit, engine, name)["id"])


@router.get("/{name}/decision")
@router.get("/{name}/withdrawal")
def leave_a_refused_form(_visit: Visitor, name: str) -> Response:
    """After a refusal, the browser shows the form's address, and people share or reopen it."""
    return go_to_proposal(name)


def _has_closed_it(visit: Visit, engine: sa.Engine, name: str, status: ProposalStatus) -> bool:
    """Whether the visitor has already done just this, as with the first half of a double click."""
    decision = _described(visit, engine, name)["decision"]
    return decision is not None and decision["action"] == status and visit.caller.is_named(decision["who"])


def _described(visit: Visit, engine: sa.Engine, name: str) -> ProposalDetails:
    with engine.connect() as connection:
        return proposals.describe(connection, visit.caller.workspace, name)


def _proposal_page(
    visit: Visit, engine: sa.Engine, name: str, part: int = 1, unfold: bool = False, failed: FailedForm | None = None
) -> Response:
    caller = visit.caller
    proposal = proposing.describe_afresh(engine, caller.workspace, name)
    with engine.connect() as connection:
        stored = proposals.find(connection, caller.workspace, name)
        skipped = (part - 1) * changes.FILES_OF_A_PAGE
        writes = proposals.writes_of(connection, stored)[skipped : skipped + changes.FILES_OF_A_PAGE]
        shown = changes.changes_by(connection, caller.workspace, writes)
        rollback_obstacle = _rollback_obstacle(connection, stored)

    diagnostics, trials = proposal["evidence"]["diagnostics"], proposal["evidence"]["guards"]
    return page(
        "proposal",
        visit,
        failed.refusal.status if failed else HTTPStatus.OK,
        proposal=proposal,
        evidence=proposal["evidence"],
        undone=[found for found in diagnostics if found["code"] == UNDOES_APPROVED],
        proposed_again=[found for found in diagnostics if found["code"] == PROPOSED_AGAIN],
        audit_failures=[found for found in diagnostics if found["code"] == NOT_AUDITED],
        build_diagnostics=[found for found in diagnostics if found["code"] not in _SHOWN_APART],
        differing_trials=[trial for trial in trials if trial["before"] != trial["after"]],
        other_trials=[trial for trial in trials if trial["before"] == trial["after"]],
        changes=shown,
        is_unfolded=unfold or changes.are_short(shown),
        is_unfolded_on_request=unfold,
        part=part,
        has_more=len(proposal["files"]) > part * changes.FILES_OF_A_PAGE,
        is_barred_as_its_author=deciding.is_barred_as_its_author(caller, proposal["author"]),
        self_approval_command=deciding.self_approval_command(caller.workspace),
        rollback_obstacle=rollback_obstacle,
        failed=failed,
        marked_words=changes.marked_words,
    )


def _rollback_obstacle(connection: sa.Connection, proposal: proposals.ProposalRow) -> str:
    """Why a rollback would be refused, so that the page offers none. It is empty when one would be made."""
    try:
        rollbacks.undoing_writes(connection, proposal)
    except Refusal as refusal:
        return str(refusal)
    return ""
