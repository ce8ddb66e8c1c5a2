"""A rule as its author wrote it."""

from dataclasses import dataclass
from functools import cached_property

from rulefold.base.impact import Impact
from rulefold.base.memo import fingerprint
from rulefold.model.code_pattern import CodePattern
from rulefold.model.delivery import Delivery, Guard
from rulefold.model.document import Document, Role
from rulefold.model.fields import Fields
from rulefold.model.ref import RuleRef


@dataclass(frozen=True, eq=False)
class Rule:
    """One rule file, parsed. docs/sources.md explains the keys behind these fields."""

    ref: RuleRef
    title: str
    impact: Impact
    section: str
    applies_when: str
    requires_selected: tuple[RuleRef, ...]
    review_with: tuple[RuleRef, ...]
    required_on_completion: bool
    read_in_full: bool
    tags: tuple[str, ...]
    paths: tuple[str, ...]
    """The rule's own. Where it has none, `delivery.paths` has those of its skill."""
    delivery: Delivery
    guards: tuple[Guard, ...]
    fields: Fields
    body: Document
    roles: tuple[Role, ...]
    """One for each block of the body."""
    replaces: tuple[RuleRef, ...] = ()
    """The rules of other skills whose place it has taken."""
    when_code: tuple[CodePattern, ...] = ()
    violated_by: tuple[CodePattern, ...] = ()
    package: str = ""
    """That of its skill."""
    exempt_packages: tuple[str, ...] = ()
    """The packages that have disabled or replaced it."""
    has_aliases: bool = False
    """In its frontmatter. A stored copy has lost them, so such a rule is never taken from a memo."""

    @cached_property
    def fingerprint(self) -> bytes:
        """A hash of all of it, by which a later build finds what was made of it."""
        return fingerprint(self)

    @property
    def id(self) -> str:
        return self.ref.id
