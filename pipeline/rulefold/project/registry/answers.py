"""The shapes of the registry's answers, for the server that makes them and the client that reads them.

They stay plain JSON objects, so that `--format json` also passes on any key that a newer server adds. A key
that the first release's server lacks is `NotRequired`, since a team's server may be older than its clients.
"""

from typing import Any, Literal, NotRequired, TypedDict

ProposalStatus = Literal["open", "approved", "rejected", "withdrawn", "replaced"]


class DocumentVersion(TypedDict):
    """One version of a document, with its content."""

    path: str
    version: int
    author: str
    created: str
    text: str | None
    """None for an image or other binary file."""
    content: NotRequired[str]
    """In place of the text: the bytes in base64."""


class DocumentHistoryItem(TypedDict):
    """Who made a version of a document, when and why."""

    version: int
    deleted: bool
    author: str
    message: str
    created: str


class DocumentMatch(TypedDict):
    """A document that a search found."""

    path: str
    version: int
    excerpt: str


class WriteAnswer(TypedDict):
    """What came of a write. A note or guide has a new `version`. A rule has a `proposal`, which may be `approvable`."""

    path: str
    version: NotRequired[int]
    proposal: NotRequired[str]
    approvable: NotRequired[bool]


class PublishedFile(TypedDict):
    """A source file as one rule set has it."""

    path: str
    version: int
    """0 for a file that only later rule sets have."""
    hashes: list[str]
    """Of every version that it has had, from version 1 on. That of a deletion is empty."""
    ruleSets: NotRequired[list[int]]
    """The rule set that published each of those versions."""
    content: str | None
    """In base64. None when this rule set does not have the file."""


class PublishedFiles(TypedDict):
    """The sources of one rule set."""

    version: int
    files: list[PublishedFile]


class LoggedDecision(TypedDict):
    """A line of the log: a proposal was closed, a token was created or revoked, or a workspace was changed."""

    created: str
    action: str
    subject: str
    who: str
    reason: str
    selfApproved: NotRequired[bool]
    """Whether this is an approval by the proposal's own author."""


class ProposalSummary(TypedDict):
    """A proposal as a list shows it."""

    id: str
    status: ProposalStatus
    author: str
    message: str
    created: str
    approvable: NotRequired[bool | None]
    """Whether it built when it was last examined. None for one of the first release that has not been since."""
    outdatedBy: NotRequired[list[str]]
    """Of an open one: the proposals that have changed its files since it was made."""
    rolledBackBy: NotRequired[str | None]
    """Of an approved one that is no longer in force: the rollback that took it out."""
    restoredBy: NotRequired[str | None]
    """Of one that is in force again: the rollback of its rollback."""


class ProposalDetails(ProposalSummary):
    """A proposal with all that a reviewer needs."""

    files: list[str]
    evidence: dict[str, Any]
    """The server's `Evidence`, as it was stored."""
    decision: LoggedDecision | None
    outdatedFiles: NotRequired[list[str]]
    replaces: NotRequired[str | None]
    """A proposal never changes, so that an approval is always of what was read. An update is a new one."""
    replacedBy: NotRequired[str | None]
    rollsBack: NotRequired[str | None]
    openRollback: NotRequired[str | None]
    """The latest rollback of it that waits for a decision."""
    rivals: NotRequired[list[str]]
    """Of an open one: the other open proposals that change one of its files, and that its approval would outdate."""
    isRepeat: NotRequired[bool]
    """In the answer to a new proposal: its author had already proposed just this, so none was made."""
    leftOut: NotRequired[list[str]]
    """In the answer to an update: the files in which it lacks a change that the replaced proposal had."""


class TokenHolder(TypedDict):
    """Whose token a request carried."""

    name: str
    workspace: str
    role: str
    canApprove: bool


class UsageTotal(TypedDict):
    """How often one thing happened to one rule on one day, in the whole team."""

    day: str
    ref: str
    event: str
    count: int
    machines: int
