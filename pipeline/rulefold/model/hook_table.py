"""The table that the hook reads: every trigger, ready to match, so that it needs no parser or graph.

These are plain JSON objects, which cost the hook nothing to build. `hook_formats` reads and converts them.
"""

from typing import TYPE_CHECKING, NotRequired, TypedDict

from rulefold.model.delivery import GuardAction

if TYPE_CHECKING:
    from rulefold.base.code.scanner import CodeChecks
    from rulefold.base.matching import PathPattern


class Item(TypedDict):
    """A page that the hook can deliver: a rule, or a skill's index."""

    page: str
    """Its path in the build."""
    version: str
    """The start of the page's hash."""
    tokens: int
    rank: NotRequired[int]
    """A rule's impact, where 0 is the highest. An index has none."""
    requires: NotRequired[list[str]]
    never: NotRequired[list[str]]
    """The agents that load it this way, as in the next two."""
    always: NotRequired[list[str]]
    lazy: NotRequired[list[str]]
    notByPaths: NotRequired[list[str]]
    """Of a rule in a manual-only skill: the agents to which the skill's paths do not bring it."""
    notByCommands: NotRequired[list[str]]
    """The same for the skill's commands."""
    byContent: NotRequired[bool]
    """Whether its paths bring it only where the hook cannot see what is written. An older hook never can."""
    native: NotRequired[list[str]]
    """Of a topic: the agents that load its file by themselves when its paths come up."""
    package: NotRequired[str]
    """The folder in which alone it holds."""
    notIn: NotRequired[list[str]]
    """The folders in which it does not."""


class PathTrigger(TypedDict):
    """The items that are due when a file matches."""

    patterns: list["PathPattern"]
    items: list[str]


class IntentTrigger(TypedDict):
    """Phrases in a prompt that call for a skill's index."""

    phrases: list[str]
    skill: str
    rules: list[str]
    """The rules that gave these phrases. There are none when the whole skill did."""


class CommandTrigger(TypedDict):
    """The items that are due before a matching shell command runs."""

    patterns: list[str]
    items: list[str]


class GuardTrigger(TypedDict):
    """A rule's guard."""

    rule: str
    on: list[str]
    """The kinds of tool that it looks at, or "prompt"."""
    literal: str
    pattern: str
    action: GuardAction
    message: str


class RuleSet(TypedDict):
    """What follows from the rules alone. A registry publishes this part."""

    format: int
    items: dict[str, Item]
    """By a rule's ref, or for an index by its skill's name."""
    paths: list[PathTrigger]
    intents: list[IntentTrigger]
    guards: list[GuardTrigger]
    always: list[str]
    """The rules that are always on for some agent."""
    commands: NotRequired[list[CommandTrigger]]
    """Absent when there are none. It is the same in both formats, and a hook that does not know it passes it over."""
    code: NotRequired[list["CodeChecks"]]
    """The patterns of `whenCode` and `violatedBy`. Absent when there are none, like `commands`."""
    codes: NotRequired[dict[str, str]]
    """Beside `code`: the rule for each code of the index, by which the hook knows what a `pack` has printed."""
    digests: NotRequired[list[str]]
    """Beside `codes`: those of the skills. A `pack` with another is refused, or prints other rules than these."""


class TopicTriggers(TypedDict):
    """A project's topics, in the terms of a rule set. Each item's key and page is its path in the project."""

    items: dict[str, Item]
    paths: list[PathTrigger]
    intents: list[IntentTrigger]
    commands: list[CommandTrigger]


class PublishedRuleSet(RuleSet):
    """A rule set from a registry. It brings its pages along, since they may not be installed."""

    workspace: str
    version: int
    pages: dict[str, str]


class RegistryAddress(TypedDict):
    """Where the hook asks for newer rules. The URL is empty when there is no registry."""

    url: str
    workspace: str
    seconds: float


class HookTable(RuleSet):
    """The whole of `.rulefold/hooks.json`: a rule set, and how this project is synced."""

    homes: dict[str, dict[str, str]]
    """By agent and then by skill: the folder that the skill is installed in."""
    denyAt: int
    """A first write is denied for rules of this rank or a higher impact. At -1, it never is."""
    receipt: str
    """The receipt that the Stop gate asks for. It is empty when the gate is off."""
    log: bool
    command: str
    registry: RegistryAddress
    topics: NotRequired[TopicTriggers]
    """Absent when there are none, like `commands`."""
    upstream: NotRequired[RuleSet]
    """In a project with a registry: the rules of other people's skills, which hold beside the published ones."""
    ignored: NotRequired[list["PathPattern"]]
    """The files that `code` does not look at."""
    nativeRules: NotRequired[dict[str, list[str]]]
    """By agent: the rules that are also among its own rule files."""
    hearsAfterEdits: NotRequired[bool]
    """Whether every client calls the hook after an edit too."""
    reviewsAtStop: NotRequired[bool]
    """Whether the Stop gate is on although it asks for no receipt."""
    recallTokens: NotRequired[int]
    """The budget for what is recalled at a prompt. Absent while `recall` is off."""
