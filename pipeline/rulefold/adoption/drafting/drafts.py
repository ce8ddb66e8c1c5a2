"""What is proposed for a skill's rules, and what was left out on the way."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rulefold.adoption.drafting.keys import DRAFTED_KEYS
from rulefold.model.code_pattern import CodePattern
from rulefold.model.ref import RuleRef


@dataclass(frozen=True)
class LeftOut:
    """A proposal that was dropped, or a key for which there was none."""

    ref: str
    key: str
    why: str
    value: str = ""


class RuleDraft(NamedTuple):
    """The new keys of one rule, with their values as they are written."""

    ref: RuleRef
    values: dict[str, Any]


@dataclass
class SkillDraft:
    """Collects the proposals for one skill."""

    values: dict[RuleRef, dict[str, Any]] = field(default_factory=dict)
    dropped: list[LeftOut] = field(default_factory=list)

    def propose(self, ref: RuleRef, key: str, value: Any) -> None:
        """An empty value is no proposal, since an empty key would stop every later draft."""
        if value:
            self.values.setdefault(ref, {})[key] = value

    def drop(self, ref: str, key: str, why: str, value: object = "") -> None:
        self.dropped.append(LeftOut(str(ref), key, why, str(value)))

    def withdraw(self, ref: RuleRef, why: str) -> None:
        """Drop all that was proposed for a rule."""
        for key in self.values.pop(ref, {}):
            self.drop(ref, key, why)

    def rules(self) -> list[RuleDraft]:
        return [
            RuleDraft(ref, {key: values[key] for key in DRAFTED_KEYS if key in values})
            for ref, values in self.values.items()
        ]


def as_written(pattern: CodePattern) -> str | dict[str, Any]:
    """An entry of `whenCode` in its shortest form."""
    if not pattern.files:
        return pattern.pattern
    return {"pattern": pattern.pattern, "files": pattern.files[0] if len(pattern.files) == 1 else list(pattern.files)}
