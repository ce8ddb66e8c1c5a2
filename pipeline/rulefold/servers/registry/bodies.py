"""What requests may hold. Text is checked here, so that every database accepts the same.

A model's name and docstring are published in the OpenAPI description, so notes for our own readers are comments.
"""

from datetime import date
from typing import Annotated, Literal

from pydantic import Base64Bytes, BaseModel, BeforeValidator, ConfigDict, Field

from rulefold.base import limits
from rulefold.servers.registry.tables import REF_CHARS

NO_NUL = r"^[^\x00]*$"  # PostgreSQL cannot store one in text
_NO_NUL_OR_TRAILING_SPACE = r"^[^\x00]*[^\x00\s]$"  # MariaDB overlooks trailing spaces when it compares keys
LARGEST_INTEGER = 2**31 - 1

Remark = Annotated[str, Field(max_length=2_000, pattern=NO_NUL)]
# A browser counts a line break as one character, and sends it as two.
FormRemark = Annotated[Remark, BeforeValidator(lambda typed: str(typed).replace("\r\n", "\n"))]
StoredInteger = Annotated[int, Field(ge=0, le=LARGEST_INTEGER)]


class _StrictBody(BaseModel):
    model_config = ConfigDict(extra="forbid")


class DocumentWrite(_StrictBody):
    text: Annotated[str, Field(pattern=NO_NUL)]
    base: Annotated[StoredInteger, Field(description="The version that this is based on; 0 for a new document.")]
    message: Remark = ""


class Rollback(_StrictBody):
    to: StoredInteger
    base: StoredInteger
    message: Remark = ""


class FileChange(_StrictBody):
    path: str
    base: StoredInteger
    content: Annotated[Base64Bytes | None, Field(description="Base64; null deletes the file.")]


class Proposal(_StrictBody):
    changes: Annotated[list[FileChange], Field(min_length=1, max_length=limits.SOURCE_FILES)]
    message: Remark = ""
    replaces: Annotated[Remark | None, Field(description="An open proposal of yours, which this one updates.")] = None


class Grounds(_StrictBody):
    reason: Remark = ""


class Decision(_StrictBody):
    approve: bool
    reason: Remark


# How often one thing happened to one rule on one day, on the machine that sends it.
class Count(_StrictBody):
    day: date
    ref: Annotated[str, Field(max_length=REF_CHARS, pattern=_NO_NUL_OR_TRAILING_SPACE)]
    event: Literal["shown", "opened", "selected", "triggered"]
    count: StoredInteger


class Usage(_StrictBody):
    machine: Annotated[str, Field(pattern="^[a-z0-9-]{1,64}$")]
    counts: Annotated[list[Count], Field(max_length=100_000)]
