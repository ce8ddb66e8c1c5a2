"""The shapes of the registry's answers, for the server that makes them and the client that reads them.

They stay plain JSON objects, so that `--format json` also passes on any key that a newer server adds.
"""

from typing import Any, Literal, NotRequired, TypedDict

ProposalStatus = Literal["open", "approved", "rejected"]


class DocumentVersion(TypedDict):
    """One version of a document, with its content."""

    path: str
    version: int
    author: str
    created: str
    text: str | None
    """None for an image or other binary file."""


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
    """Of every version that it has had, in any rule set."""
    content: str | None
    """In base64. None when this rule set does not have the file."""


class PublishedFiles(TypedDict):
    """The sources of one rule set."""

    version: int
    files: list[PublishedFile]


class LoggedDecision(TypedDict):
    """A line of the log: a proposal was approved or rejected, or a token was created or revoked."""

    created: str
    action: str
    subject: str
    who: str
    reason: str


class ProposalSummary(TypedDict):
    """A proposal as a list shows it."""

    id: str
    status: ProposalStatus
    author: str
    message: str
    created: str


class ProposalDetails(ProposalSummary):
    """A proposal with all that a reviewer needs."""

    files: list[str]
    evidence: dict[str, Any]
    """The server's `Evidence`, as it was stored."""
    decision: LoggedDecision | None


class UsageTotal(TypedDict):
    """How often one thing happened to one rule on one day, in the whole team."""

    day: str
    ref: str
    event: str
    count: int
    machines: int
