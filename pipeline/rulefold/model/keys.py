"""The keys that frontmatter and `metadata.json` may hold.

A key that is listed here is accepted, has its misspellings caught, and appears in the JSON Schema.
"""

from typing import Literal, NamedTuple

from rulefold.model.agents import AGENTS

Shape = Literal["text", "texts", "flag", "impact", "load", "route", "guard", "retired"]
ROUTE_PARTS = ("target", "trigger", "owner", "verify", "sync", "failureMode")


class Key(NamedTuple):
    """A key's usual name, the kind of value that it takes, and what other tools call it."""

    name: str
    shape: Shape
    other_names: tuple[str, ...] = ()


def _agent_by_prefix() -> dict[str, str]:
    prefixes = {name: name for name in AGENTS}
    for agent in AGENTS.values():
        if agent.short_name:
            prefixes[agent.short_name] = agent.name
    return prefixes


LAZY_KEYS = {f"{prefix}_lazy": agent for prefix, agent in _agent_by_prefix().items()}
"""Each `<agent>_lazy` key, with the agent that it is about."""
SECTION_KEYS = {f"{prefix}_section": agent for prefix, agent in _agent_by_prefix().items()}

# The loading contract. A rule may have these, and its skill's metadata gives the defaults.
_DELIVERY = (
    Key("paths", "texts", other_names=("globs", "applyTo")),
    Key("alwaysApply", "flag"),
    Key("load", "load"),
    Key("agents", "texts", other_names=("applicable_agents",)),
    Key("intent", "texts"),
    Key("route", "route"),
    *(Key(name, "flag") for name in LAZY_KEYS),
    *(Key(name, "texts") for name in SECTION_KEYS),
)
DELIVERY_KEYS = tuple(key.name for key in _DELIVERY)

RULE_KEYS = (
    Key("title", "text"),
    Key("impact", "impact"),
    Key("impactDescription", "text"),
    Key("tags", "texts"),
    Key("section", "text"),
    Key("description", "text"),
    Key("appliesWhen", "texts"),
    Key("requiresSelected", "texts"),
    Key("reviewWith", "texts"),
    Key("requiredOnCompletion", "flag"),
    Key("readInFull", "flag"),
    Key("guard", "guard"),
    Key("retired", "retired"),
    Key("lintIgnore", "texts"),
    Key("importedFrom", "texts"),
    *_DELIVERY,
)

SKILL_KEYS = (
    Key("title", "text"),
    Key("description", "text"),
    Key("scope", "text"),
    Key("companions", "texts"),
    Key("extends", "texts"),
    Key("retired", "retired"),
    *_DELIVERY,
)


def _spellings(keys: tuple[Key, ...]) -> dict[str, str]:
    """Every accepted name, with the usual one."""
    return {spelling: key.name for key in keys for spelling in (key.name, *key.other_names)}


RULE_SPELLINGS = _spellings(RULE_KEYS)
SKILL_SPELLINGS = _spellings(SKILL_KEYS)
