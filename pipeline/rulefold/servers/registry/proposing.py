"""What an author does with a proposal: make it, update it or withdraw it. Also keeping its evidence true."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from http import HTTPStatus

import sqlalchemy as sa

from rulefold.base.diagnostics import RulefoldError
from rulefold.project.registry.answers import ProposalDetails
from rulefold.project.registry.client import RULES_FOLDER
from rulefold.project.registry.merging import lacks_part_of
from rulefold.servers.registry import documents, proposals, rule_sets, tables
from rulefold.servers.registry.access import Caller
from rulefold.servers.registry.database import next_number, now, writing
from rulefold.servers.registry.documents import Write
from rulefold.servers.registry.paths import check_path
from rulefold.servers.registry.proposals import ProposalRow, id_of
from rulefold.servers.registry.refusal import Refusal
from rulefold.servers.registry.rehearsal import PreparedChange, Rehearsal


def propose(
    engine: sa.Engine,
    caller: Caller,
    writes: Sequence[Write],
    message: str,
    replaces: str | None = None,
    rolls_back: int | None = None,
) -> ProposalDetails:
    """Store a change to the rules for review, with the evidence of what it would do.

    It can take the place of an open proposal of the caller's. If they have already proposed just this, none is made.
    """
    workspace = caller.workspace
    _check_paths(writes)
    with engine.connect() as connection:
        documents.check_writes(connection, workspace, writes)
        change = PreparedChange.read(connection, workspace, writes)
    if change.changes_nothing:
        raise Refusal(HTTPStatus.UNPROCESSABLE_ENTITY, "this would change nothing")
    rehearsal = change.rehearse()

    with writing(engine, workspace) as connection:
        documents.check_writes(connection, workspace, writes)  # others could write while the change was examined
        rehearsal.check_that_it_fits(connection)
        twin = _open_twin(connection, caller, writes)
        replaced = _to_be_replaced(connection, caller, replaces, twin)
        if twin:
            number = twin.number
            columns = {"message": message or twin.message, "rolls_back": rolls_back or twin.rolls_back}
            proposals.amend(connection, twin, **columns, **rehearsal.columns())
        else:
            inherited_message = replaced.message if replaced else ""
            links = {"replaces": replaced.number if replaced else None, "rolls_back": rolls_back}
            number = _insert(connection, caller, writes, message or inherited_message, rehearsal, links)
        if replaced:
            proposals.close(connection, replaced, "replaced", caller, f"Updated as {id_of(number)}")
        made = proposals.describe(connection, workspace, id_of(number))
    left_out = _left_out(engine, replaced, writes, change.latest.contents) if replaced else []
    return {**made, "isRepeat": twin is not None, "leftOut": left_out}


def withdraw(engine: sa.Engine, caller: Caller, name: str, reason: str) -> ProposalDetails:
    with writing(engine, caller.workspace) as connection:
        proposals.close(connection, _own_open_proposal(connection, caller, name), "withdrawn", caller, reason)
        return proposals.describe(connection, caller.workspace, name)


def describe_afresh(engine: sa.Engine, workspace: str, name: str) -> ProposalDetails:
    """A proposal, with evidence that holds for the latest rules."""
    _examine_again_if_due(engine, workspace, name)
    with engine.connect() as connection:
        return proposals.describe(connection, workspace, name)


def examine_open_ones_again(engine: sa.Engine, workspace: str, seconds: float) -> None:
    """Bring the evidence of open proposals up to date, newest first, until the time is used up."""
    deadline = time.monotonic() + seconds
    columns = tables.proposals.c
    with engine.connect() as connection:
        is_due = sa.func.coalesce(columns.examined_on, -1) != rule_sets.latest_version(connection, workspace)
        query = sa.select(columns.number).where(columns.workspace == workspace, columns.status == "open", is_due)
        numbers = connection.scalars(query.order_by(columns.number.desc())).all()
    for number in numbers:
        if time.monotonic() < deadline:
            _examine_again_if_due(engine, workspace, id_of(number))


def _examine_again_if_due(engine: sa.Engine, workspace: str, name: str) -> None:
    """Another approval can break or mend a proposal without touching its files.

    An outdated one keeps its evidence. On the latest rules, it would seem to undo the proposals that overtook it.
    """
    with engine.connect() as connection:
        proposal = proposals.find(connection, workspace, name)
        is_current = proposal.examined_on == rule_sets.latest_version(connection, workspace)
        if proposal.status != "open" or is_current:
            return
        change = PreparedChange.read(connection, workspace, proposals.writes_of(connection, proposal))
        if proposals.overtakers_of(connection, proposal):
            return
    rehearsal = change.rehearse()
    with suppress(Refusal), writing(engine, workspace) as connection:  # it may have been closed meanwhile
        rehearsal.check_that_it_fits(connection)
        proposals.amend(connection, proposals.find_open(connection, workspace, name), **rehearsal.columns())


def _left_out(
    engine: sa.Engine, replaced: ProposalRow, writes: Sequence[Write], published: Mapping[str, bytes]
) -> list[str]:
    """The files in which an update lacks a change that the proposal had. To reword a change is not to lack it."""
    updated = {write.path: write.content for write in writes}
    paths = []
    with engine.connect() as connection:
        for old in proposals.writes_of(connection, replaced):
            if old.path in updated:
                before = documents.content_before(connection, replaced.workspace, old)
                with suppress(RulefoldError):  # the server has no git to merge with
                    if lacks_part_of(updated[old.path], before, old.content):
                        paths.append(old.path)
            elif published.get(old.path) != old.content:
                paths.append(old.path)
    return paths


def _check_paths(writes: Sequence[Write]) -> None:
    paths = [write.path for write in writes]
    for path in paths:
        check_path(path)
    are_all_rules = all(path.startswith(RULES_FOLDER) for path in paths)
    if not are_all_rules or len(set(paths)) < len(paths):
        raise Refusal(HTTPStatus.UNPROCESSABLE_ENTITY, f"a proposal changes files under {RULES_FOLDER}, each once")


def _open_twin(connection: sa.Connection, caller: Caller, writes: Sequence[Write]) -> ProposalRow | None:
    """The caller's open proposal of just these writes."""
    in_order = sorted(writes, key=lambda write: write.path)
    columns = tables.proposals.c
    query = (
        sa.select(*columns["workspace", "number", "author", "message", "rolls_back"])
        .join_from(tables.proposals, tables.proposed_files, proposals.is_the_proposal_of(tables.proposed_files))
        .where(tables.proposed_files.c.path == in_order[0].path)
        .where(columns.workspace == caller.workspace, columns.status == "open")
    )
    for proposal in connection.execute(query).all():
        if caller.is_named(proposal.author) and proposals.writes_of(connection, proposal) == in_order:
            return proposal
    return None


def _to_be_replaced(
    connection: sa.Connection, caller: Caller, name: str | None, twin: ProposalRow | None
) -> ProposalRow | None:
    if name is None:
        return None
    if twin:
        named = proposals.find(connection, caller.workspace, name)
        if named.number == twin.number or named.status == "replaced":  # the same update, sent twice
            return None
    return _own_open_proposal(connection, caller, name)


def _own_open_proposal(connection: sa.Connection, caller: Caller, name: str) -> ProposalRow:
    proposal = proposals.find_open(connection, caller.workspace, name)
    if not caller.is_named(proposal.author):
        message = f"only {proposal.author}, who made {id_of(proposal.number)}, can update or withdraw it"
        raise Refusal(HTTPStatus.FORBIDDEN, message)
    return proposal


def _insert(
    connection: sa.Connection,
    caller: Caller,
    writes: Sequence[Write],
    message: str,
    rehearsal: Rehearsal,
    links: dict[str, int | None],
) -> int:
    number = next_number(connection, tables.proposals, caller.workspace)
    key = {"workspace": caller.workspace, "number": number}
    about = {"status": "open", "author": caller.name, "message": message, "created": now()}
    connection.execute(tables.proposals.insert().values({**key, **about, **links, **rehearsal.columns()}))
    connection.execute(tables.proposed_files.insert(), [{**key, **write._asdict()} for write in writes])
    return number
