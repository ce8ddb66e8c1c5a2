"""The `[overrides]` of the settings: what a team says of a rule or a skill without editing its files."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from msgspec import Struct

from rulefold.base.diagnostics import Position, Report, did_you_mean
from rulefold.base.settings import Settings
from rulefold.model.fields import Fields
from rulefold.model.invocation import MANUAL_KEY
from rulefold.model.keys import LAZY_KEYS, RULE_SPELLINGS, SECTION_KEYS, SKILL_SPELLINGS, loosely_spelt
from rulefold.model.ref import RuleRef

_NOT_FOR_OVERRIDES = ("replaces", "importedFrom")
RULE_OVERRIDE_KEYS = {spelling: key for spelling, key in RULE_SPELLINGS.items() if key not in _NOT_FOR_OVERRIDES}
"""Every name of a rule's key that an override may set, with the usual one."""

_TOOLS_KEY = "allowed-tools"
KEYS_FOR_A_COPIED_SKILL = ("agents", "load", "description", MANUAL_KEY, _TOOLS_KEY)
"""Any other key of a skill's override has an effect only if the skill is compiled."""

_LOOSE_RULE_KEYS = {loosely_spelt(name): key for name, key in {**RULE_OVERRIDE_KEYS, "disable": "disable"}.items()}
_LOOSE_SKILL_KEYS = {
    **{loosely_spelt(name): key for name, key in SKILL_SPELLINGS.items()},
    **{loosely_spelt(key): key for key in ("disable", "compile", MANUAL_KEY, _TOOLS_KEY)},
}
# All of these say how a rule is loaded, so the team's word in one of them ends the author's in all.
_LOADING_KEYS = {"load", "alwaysApply", *LAZY_KEYS, *SECTION_KEYS}


class Override(Struct, frozen=True):
    """One table under `[overrides]`."""

    at: Position
    fields: Fields
    disables: bool = False
    compiles: bool | None = None
    """Only for a skill. None leaves the choice to the build."""

    @property
    def header(self) -> dict[str, Any]:
        """What it sets in the frontmatter of a skill's SKILL.md."""
        values: dict[str, Any] = {}
        if self.fields.text("description"):
            values["description"] = self.fields.text("description")
        if MANUAL_KEY in self.fields.values:
            values[MANUAL_KEY] = self.fields.flag(MANUAL_KEY)
        if _TOOLS_KEY in self.fields.values:
            values[_TOOLS_KEY] = self._tools()
        return values

    def _tools(self) -> str:
        """The allowed tools as one text. `Fields.texts` will not do, since it splits at commas within a tool."""
        written = self.fields.values[_TOOLS_KEY]
        tools = written if isinstance(written, list) else [written]
        if not all(isinstance(tool, str) for tool in tools):
            raise self.fields.bad_value(_TOOLS_KEY, "text or a list of texts")
        return " ".join(tools)

    def laid_over(self, written: Fields) -> Fields:
        """An author's fields, with the team's in their place."""
        kept = dict(written.values)
        if not {"load", "alwaysApply"}.isdisjoint(self.fields.values):
            kept = {key: value for key, value in kept.items() if key not in _LOADING_KEYS}
        return replace(written, values={**kept, **self.fields.values}, overridden=self.fields.overridden)


class SkillOverrides(Struct):
    """All the overrides that are about one skill."""

    whole: Override | None = None
    rules: dict[str, Override] = {}
    """By id, in lower case."""

    @property
    def need_compiling(self) -> bool:
        """Whether any of them would lapse if the skill were installed as it is."""
        if self.rules or not self.whole:
            return bool(self.rules)
        return bool(self.whole.compiles or self.whole.fields.values.keys() - KEYS_FOR_A_COPIED_SKILL)

    def for_rule(self, rule_id: str) -> Override | None:
        return self.rules.get(rule_id.lower())


def plain_name(written: str) -> str:
    """The ref or the skill's name that an override's table is named after."""
    return written.strip().strip("/").lower().removesuffix(".md")


def read_overrides(settings: Settings, report: Report) -> dict[str, SkillOverrides]:
    """The overrides by the name of their skill. Whether what they name exists is checked once the skills are read."""
    by_skill: dict[str, SkillOverrides] = {}
    for written, values in settings.overrides.items():
        name = plain_name(written)
        ref = RuleRef.parse(name)
        with report.collecting():
            override = _override(written, values, settings, report, is_for_a_rule=ref is not None)
            of_skill = by_skill.setdefault(ref.skill if ref else name, SkillOverrides())
            if of_skill.for_rule(ref.id) if ref else of_skill.whole:
                report.error("duplicate-key", override.at, f"`{name}` has two overrides")
            elif ref:
                of_skill.rules[ref.id] = override
            else:
                of_skill.whole = override
    return by_skill


def disabled_names(settings: Settings) -> dict[str, Position]:
    """The refs and skills' names that the settings disable, in lower case, each with its place there."""
    found = {}
    for skill, overrides in read_overrides(settings, Report()).items():
        if overrides.whole and overrides.whole.disables:
            found[skill] = overrides.whole.at
        found |= {f"{skill}/{rule_id}": one.at for rule_id, one in overrides.rules.items() if one.disables}
    return found


def _override(
    name: str, written: Mapping[str, Any], settings: Settings, report: Report, is_for_a_rule: bool
) -> Override:
    spellings = _LOOSE_RULE_KEYS if is_for_a_rule else _LOOSE_SKILL_KEYS
    values, positions = {}, {}
    for key, value in written.items():
        at = settings.position_of("overrides", name, key)
        usual = spellings.get(loosely_spelt(key))
        if usual:
            values[usual], positions[usual] = value, at
        else:
            message = f"an override of {'a rule' if is_for_a_rule else 'a skill'} has no key `{key}`"
            hint = _what_was_meant(name, key, value, is_for_a_rule)
            report.error("misspelt-key", at, message if hint else message + did_you_mean(key, spellings.values()), hint)

    at = settings.position_of("overrides", name)
    fields = Fields(at, values, overridden=positions)
    disables = fields.flag("disable")
    compiles = fields.flag("compile") if "compile" in values else None
    for switch in ("disable", "compile"):
        values.pop(switch, None)
        positions.pop(switch, None)
    return Override(at, fields, disables, compiles)


def _what_was_meant(name: str, key: str, value: Any, is_for_a_rule: bool) -> str:
    """The way to say what an unknown key tries to. It is empty for a key that may just be misspelt."""
    if loosely_spelt(key) in ("enable", "enabled", "off", "remove", "exclude"):
        return "To switch it off, write `disable = true`."
    if is_for_a_rule and loosely_spelt(key) in ("text", "body", "content", "replace", "replaces"):
        return f"To change its text, write a rule of your own with `replaces: {plain_name(name)}` in its frontmatter."
    if not is_for_a_rule and isinstance(value, dict):
        return f'For one of its rules, write [overrides."{plain_name(name)}/{key}"].'
    return ""
