"""Trying a change on the latest rules, without publishing it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from rulefold.base.diagnostics import Diagnostic
from rulefold.base.formats import encode_json
from rulefold.project.registry.client import RULES_FOLDER
from rulefold.servers.registry import rule_sets
from rulefold.servers.registry.database import check_sizes
from rulefold.servers.registry.documents import Write
from rulefold.servers.registry.evidence import Evidence, examine
from rulefold.servers.registry.rejected import rejected_changes
from rulefold.servers.registry.rule_sets import CompiledRuleSet
from rulefold.servers.registry.undoing import undone_changes


class Rehearsal(NamedTuple):
    """What an approval would do."""

    examined_on: int
    """The rule set that the change was tried on."""
    evidence: Evidence
    result: CompiledRuleSet | None
    """None when the change cannot be approved."""

    def columns(self) -> dict[str, object]:
        """What a proposal stores of it."""
        evidence = encode_json(self.evidence).decode()
        return {"evidence": evidence, "examined_on": self.examined_on, "is_approvable": self.evidence.approvable}

    def check_that_it_fits(self, connection: sa.Connection) -> None:
        sizes = {"the evidence on this change": len(encode_json(self.evidence))}
        if self.result:
            sizes["the compiled rule set"] = len(self.result.zipped)
        check_sizes(connection, sizes)


class PreparedChange(NamedTuple):
    """All that a rehearsal needs from the database, so that no connection has to be held while it compiles."""

    workspace: str
    latest: rule_sets.LatestRules
    writes: Sequence[Write]
    remarks: list[Diagnostic]

    @classmethod
    def read(cls, connection: sa.Connection, workspace: str, writes: Sequence[Write]) -> "PreparedChange":
        latest = rule_sets.latest(connection, workspace)
        remarks = undone_changes(connection, workspace, writes) + rejected_changes(connection, workspace, writes)
        return cls(workspace, latest, writes, remarks)

    @property
    def changes_nothing(self) -> bool:
        return all(self.latest.contents.get(write.path) == write.content for write in self.writes)

    def rehearse(self) -> Rehearsal:
        written = {write.path: write.content for write in self.writes}
        old = _as_folder_of_skills(self.latest.contents)
        new = _as_folder_of_skills({**self.latest.contents, **written})
        evidence, build = examine(self.workspace, old, new, self.latest.tokens_by_layer, self.remarks)
        result = rule_sets.compiled(build, self.workspace, self.latest.version + 1) if build else None
        return Rehearsal(self.latest.version, evidence, result)


def _as_folder_of_skills(contents: Mapping[str, bytes | None]) -> dict[str, bytes]:
    """Documents as the compiler takes them: sorted, by their path in the folder, and without the deleted ones."""
    in_order = sorted(contents.items())
    return {path.removeprefix(RULES_FOLDER): content for path, content in in_order if content is not None}
