"""Typed records for the modules that the hook imports.

Importing `dataclasses` or `typing` would take longer than the rest of a hook's work.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import dataclass_transform
else:

    def dataclass_transform(**_options):
        return lambda cls: cls


@dataclass_transform(kw_only_default=True)
class PlainRecord:
    """Declare fields as in a dataclass, and pass them by name. It is mypy that checks them."""

    def __init__(self, **fields: object) -> None:
        vars(self).update(fields)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"
