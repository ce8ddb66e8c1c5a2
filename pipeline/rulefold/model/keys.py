"""The keys that frontmatter and `metadata.json` may hold.

Any key is allowed. One that is listed here has its misspellings caught, and appears in the JSON Schema. To use a rule's
new key, give `model.rule.Rule` a field for it, and fill that in `compiler.parse.rule`.
"""

from typing import Literal, NamedTuple

from rulefold.model.agents import AGENTS, DEFAULT_AGENTS

Shape = Literal["text", "texts", "flag", "impact", "load", "route", "guard", "code", "retired"]
ROUTE_PARTS = ("target", "trigger", "owner", "verify", "sync", "failureMode")


class Key(NamedTuple):
    """A key's usual name, the kind of value that it takes, and what other tools call it."""

    name: str
    shape: Shape
    other_names: tuple[str, ...] = ()
    is_prose: bool = False
    """Whether its value is a sentence, in which ` #`, `: ` and `true` are text rather than YAML."""
    is_recent: bool = False
    """Whether a release took it for any other key. Sources built then, so a mistake in it is only a warning."""


def loosely_spelt(name: str) -> str:
    """A name without what its spellings differ in: `failureMode`, `failure_mode` and `Failure-Mode` give the same."""
    return name.replace("-", "").replace("_", "").replace(" ", "").lower()


def _agent_by_prefix() -> dict[str, str]:
    """Each word that may start a key such as `<agent>_lazy`, with the agent that it names."""
    prefixes = {name: name for name in AGENTS}
    for agent in AGENTS.values():
        if agent.short_name:
            prefixes[agent.short_name] = agent.name
    return prefixes


LAZY_KEYS = {f"{prefix}_lazy": agent for prefix, agent in _agent_by_prefix().items()}
"""Each `<agent>_lazy` key, with the agent that it is about."""
SECTION_KEYS = {f"{prefix}_section": agent for prefix, agent in _agent_by_prefix().items()}
"""Each `<agent>_section` key, with the agent that it is about."""

# The loading contract. A rule may have these, and its skill's metadata gives the defaults.
_DELIVERY = (
    Key("paths", "texts", other_names=("globs", "applyTo")),
    Key("alwaysApply", "flag"),
    Key("load", "load"),
    Key("agents", "texts", other_names=("applicable_agents",)),
    Key("intent", "texts"),
    Key("whenCommand", "texts", is_recent=True),
    Key("route", "route"),
    *(Key(name, "flag", is_recent=agent not in DEFAULT_AGENTS) for name, agent in LAZY_KEYS.items()),
    *(Key(name, "texts", is_recent=agent not in DEFAULT_AGENTS) for name, agent in SECTION_KEYS.items()),
)
DELIVERY_KEYS = tuple(key.name for key in _DELIVERY)

RULE_KEYS = (
    Key("title", "text", is_prose=True),
    Key("impact", "impact"),
    Key("description", "text", is_prose=True),
    Key("impactDescription", "text", is_prose=True),
    Key("tags", "texts"),
    Key("section", "text"),
    Key("appliesWhen", "texts", is_prose=True),
    Key("requiresSelected", "texts"),
    Key("reviewWith", "texts"),
    Key("requiredOnCompletion", "flag"),
    Key("readInFull", "flag"),
    Key("guard", "guard"),
    Key("whenCode", "code", is_recent=True),
    Key("violatedBy", "code", is_recent=True),
    Key("retired", "retired"),
    Key("lintIgnore", "texts"),
    Key("importedFrom", "texts"),
    Key("replaces", "texts", is_recent=True),
    *_DELIVERY,
)

SKILL_KEYS = (
    Key("title", "text", is_prose=True),
    Key("description", "text", is_prose=True),
    Key("scope", "text", is_prose=True),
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

RECENT_KEYS = {key.name for key in (*RULE_KEYS, *SKILL_KEYS) if key.is_recent}
PROSE_KEYS = tuple(dict.fromkeys(key.name for key in (*RULE_KEYS, *SKILL_KEYS) if key.is_prose))
_LOWER_CASE_PROSE_KEYS = {name.lower() for name in PROSE_KEYS}


def is_prose_key(written: str) -> bool:
    return written.lower() in _LOWER_CASE_PROSE_KEYS
