"""What requests may hold. Text is checked here, so that every database accepts the same."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Base64Bytes, BaseModel, ConfigDict, Field

from rulefold.base import limits

NO_NUL = r"^[^\x00]*$"
LARGEST = 2**31 - 1
Message = Annotated[str, Field(max_length=2_000, pattern=NO_NUL)]
Version = Annotated[int, Field(ge=0, le=LARGEST)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class DocumentWrite(Body):
    text: Annotated[str, Field(pattern=NO_NUL)]
    base: Annotated[Version, Field(description="The version that this is based on; 0 for a new document.")]
    message: Message = ""


class Rollback(Body):
    to: Version
    base: Version
    message: Message = ""


class FileChange(Body):
    path: str
    base: Version
    content: Annotated[Base64Bytes | None, Field(description="Base64; null deletes the file.")]


class Proposal(Body):
    changes: Annotated[list[FileChange], Field(min_length=1, max_length=limits.SOURCE_FILES)]
    message: Message = ""


class Decision(Body):
    approve: bool
    reason: Message


class Count(Body):
    day: date
    ref: Annotated[str, Field(max_length=300, pattern=r"^[^\x00]*[^\x00\s]$")]
    event: Literal["shown", "opened", "selected", "triggered"]
    count: Version


class Usage(Body):
    machine: Annotated[str, Field(pattern="^[a-z0-9-]{1,64}$")]
    counts: Annotated[list[Count], Field(max_length=100_000)]
