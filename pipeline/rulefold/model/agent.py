"""The terms in which an agent is described. Each agent's own facts are in a module of `rulefold.model.agents`.

The hook imports this on every tool call, so it must import nothing slow.
"""

from __future__ import annotations

import os

from rulefold.base.records import PlainRecord

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Literal

    from rulefold.model.fields import Fields

    When = Literal["start", "path", "request", "never"]
    Moment = Literal["start", "compress", "prompt", "before", "after", "subagent", "stop"]
    HookShell = Literal["sh", "powershell", "either", "either, with the event spliced in"]
    Reply = dict[str, object]
    ToolKind = Literal["shell", "edit", "read"]

SHARED_ENTRY_FILE = "AGENTS.md"
SHARED_SKILLS = ".agents/skills"


class Scope(PlainRecord):
    """When an agent loads a file: at start, for matching paths, on request, or never."""

    when: When
    globs: tuple[str, ...] = ()
    mistake: str = ""
    """Why the agent will not do what the file's author meant."""


class RuleFormat(PlainRecord):
    """An agent's own kind of rule file: how `sync` writes one, and how the agent really reads one."""

    folder: str
    suffix: str
    globs_key: str
    """The frontmatter key that holds a rule's globs."""
    write_header: Callable[[Sequence[str]], str]
    """The frontmatter for patterns from `globs.rooted`. Without any, it is for a rule that is always on."""
    read_scope: Callable[[Fields, str], Scope]
    """The scope that the agent gives a file, from the file's fields and its whole text."""
    legacy_folder: str = ""
    """Where earlier versions of the agent looked. Only `import` reads it."""
    passed_on_keys: tuple[str, ...] = ()
    """Keys that only this agent knows, which go from a rule's frontmatter into its native file."""
    has_subfolders: bool = True
    """Whether the agent also reads rule files in subfolders of `folder`."""
    may_be_nested: bool = False
    """Whether a subfolder of the project may have such a folder of its own."""
    reads_imports: bool = False
    """Whether `@file` in a rule file loads that file."""
    is_always_on_without_globs: bool = False
    needs_a_row_too: bool = False
    """Whether these rules arrive so late that the entry file must also point to them."""


class HookEvent(PlainRecord):
    """An event that the client sends to its hooks."""

    name: str
    moment: Moment
    accepts_context: bool = True
    may_be_idle: bool = False
    """Whether it also comes when nothing happens, unless its source is "manual"."""
    known_by: str = ""
    """A key of its data that shows which event it is, where the client does not name it."""
    denial: Literal["permission", "deny", "block"] = "block"
    """How a reply refuses: with a `permissionDecision`, or with this word as its `decision`."""
    is_only_for_violations: bool = False
    """Whether `sync` asks for it only after edits, and only where a rule has `violatedBy`."""


class TextReplacement(PlainRecord):
    """An old text, and the new one that takes its place. Without an old one, it is added at the end."""

    old: str
    new: str
    below: str = ""
    """Some text above it, where the old text alone may not say which place is meant."""
    everywhere: bool = False


class FileEdit(PlainRecord):
    """What one call of a tool does to the text of one file."""

    file: str
    """As the client names it."""
    content: str | None = None
    """The whole new text, where the call gives that."""
    replacements: Sequence[TextReplacement] = ()
    moved_from: str = ""


class PatchSupport(PlainRecord):
    """How an agent edits by sending a patch, which names its files only inside its text."""

    command: str
    """The shell command to which a patch may also be piped."""
    arguments: tuple[str, ...]
    """The keys of a tool's input that hold the patch, when it is not in the command."""
    read_files: Callable[[str], list[str]]
    read_edits: Callable[[str], list[FileEdit]]


class HookSupport(PlainRecord):
    """How an agent runs hooks."""

    file: str
    events: tuple[HookEvent, ...]
    tools: Mapping[str, ToolKind]
    """The tools whose calls the hook asks for, with what each does."""
    other_tools: Mapping[str, ToolKind] | None = None
    """Further names under which the client reports those same calls."""
    file_arguments: tuple[str, ...] = ("file_path",)
    """The keys of a tool's input that name a file."""
    command_arguments: tuple[str, ...] = ("command",)
    patches: PatchSupport | None = None

    # How its file is laid out, and how it runs the command.
    version: int | None = None
    """What the file must state as its `version`."""
    groups_handlers: bool = True
    """Whether an entry holds a list of handlers under `hooks`, and is not itself the handler."""
    commands: Mapping[str, HookShell] = {"command": "either"}
    """The keys of a handler that hold a command, each with the shell that runs it."""
    is_read_from_above: bool = True
    """Whether the client finds the root's file when it is started in a subfolder."""
    project_variable: str = ""
    """The environment variable that names the folder in which it was started."""

    # How it calls the hooks of another client, and how it is answered.
    borrows_from: str = ""
    """The agent whose hooks it runs too."""
    telling_keys: tuple[str, ...] = ()
    """Keys that its events have, and that agent's do not."""
    context_reply: Callable[[HookEvent, str], Reply] | None = None
    denial_reply: Callable[[HookEvent, str], Reply] | None = None
    """These two are for a client that does not take the usual replies."""

    # What reaches its model without the hook.
    loads_rules_on: tuple[ToolKind, ...] = ()
    """The tools with whose result it sends the native rules that match."""
    loads_nested_files: bool = False
    """Whether the product that runs hooks loads a subfolder's entry file, though not all of the agent's products do."""
    own_variable: str = ""
    """Where other programs run its hooks and load none of its rules: a variable that only it sets."""
    skips_entry_files: Callable[[str, str], bool] | None = None
    """From a subagent's type and the project's root: whether that subagent gets no entry file."""


class McpSupport(PlainRecord):
    """Where an agent is told of an MCP server."""

    file: str
    key: str = "mcpServers"
    has_one_command_list: bool = False
    """Whether a server is `{type: "local", command: [...]}`, and not `{command, args}`."""
    is_read_from_above: bool = True
    """As for hooks."""
    unless_there_is: str = ""
    """Another name for the file, which gets the entry if it is there."""
    is_never_created: bool = False
    variables_key: str = ""
    """For an agent that hides most environment variables from a server: the key that lists those to pass on."""
    secrets_key: str = ""
    """For one that hides only secrets: the key of a table that passes one on, as in `{"NAME": "$NAME"}`."""


class UserLevel(PlainRecord):
    """Where an agent finds one person's rules for every project. Paths are relative to the user's home."""

    entry_files: tuple[str, ...] = ()
    skill_folders: tuple[str, ...] = ()
    rule_folder: str = ""
    moved_by: tuple[str, str] | None = None
    """An environment variable, and the start of these paths that it takes the place of."""
    permissions_file: str = ""
    """Settings that must allow it to read a skill's pages, which lie outside the project."""
    transcript_folders: tuple[str, ...] = ()
    """Where it keeps its conversations. `*` stands for any one name. Its reader is in `agents/transcripts/`."""

    def place_of(self, path: str) -> tuple[str, str]:
        """The folder to which the environment has moved one of these paths, or else "", and the path from there."""
        variable, start = self.moved_by or ("", "")
        folder = os.environ.get(variable)
        if not folder or not path.startswith(start):
            return "", path
        return os.path.expanduser(folder), path.removeprefix(start)


class SkillPolicy(PlainRecord):
    """A file in a skill's folder, by which one agent is told that only the user may invoke the skill."""

    file: str
    setting: str
    """What to write there, for messages."""
    is_manual: Callable[[str], bool]
    """Whether the file's text says so."""


class Agent(PlainRecord):
    """All that rulefold knows of one coding agent. Paths are relative to the project."""

    name: str
    title: str
    """How messages name it."""
    other_names: tuple[str, ...] = ()
    short_name: str = ""
    """One more name, which may also start a frontmatter key such as `<agent>_lazy`."""
    position: int = 100
    """Its place in every list of agents. Equal ones go by name."""
    is_default: bool = False
    """Whether a first `sync` serves it when no agents are named."""
    tested_version: str = ""
    """The client that `make clients` runs. Without one, the facts are from its vendor's documentation."""
    signs: tuple[str, ...] = ()
    """Files and folders which show that a project uses it."""

    # What it reads at start.
    entry_files: tuple[str, ...]
    reads_one_entry_file: bool = False
    """Whether it reads only the first of those that exists."""
    fallback_entry_file: str = ""
    """Read only while none of `entry_files` exists."""
    override_file: str = ""
    """Read in the place of the entry file beside it."""
    entry_names_setting: tuple[str, str] | None = None
    """A JSON file, and the key in it, with which the user names further entry files."""
    personal_file: str = ""
    """An entry file that is one person's, and so is never imported."""
    user_level: UserLevel = UserLevel()
    nested_files: tuple[str, ...] = ()
    """Names of files that load for work in the folder that holds them."""
    drops_comments: bool = False
    """Whether it leaves out HTML comments that stand on lines of their own."""

    # How it follows `@file` and links.
    import_hops: int = 0
    """How many imports deep it goes. At 0, it follows none."""
    importing_files: tuple[str, ...] | None = None
    """The only files whose imports it follows. None means any file."""
    merges_linked_files: bool = False
    """Whether a file and a symlink to it are sent once."""
    drops_repeated_text: bool = True
    """Whether text that it finds under two names reaches the model once."""
    drops_identical_files: bool = False
    """Whether that also holds for two separate files with the same text."""

    # Skills and native rules.
    skill_folders: tuple[str, ...]
    """`sync` prefers the first."""
    lists_descriptions: bool = True
    """Whether it is told each skill's description at start, or only where the skill is."""
    merges_skills_by_name: bool = False
    """Whether a skill that stands in two of its folders is listed once."""
    knows_manual_key: bool = False
    """Whether it keeps a skill with `disable-model-invocation: true` from its model."""
    skill_policy: SkillPolicy | None = None
    read_skill_globs: Callable[[Fields, str], tuple[str, ...]] | None = None
    """From the fields and text of a SKILL.md: the files of which it must read one before it lists the skill."""
    rule_format: RuleFormat | None = None
    also_reads_rules_of: tuple[str, ...] = ()
    """Other agents, whose rule files it reads too."""

    # Where `sync` writes.
    block_files: tuple[str, ...] = ()
    """The first of these that exists holds our block. Without any, the first entry file does."""
    private_file: str = ""
    """Always on, and read by no other agent."""
    needs_its_own_files: bool = False
    """Whether some of its products read only its private file and its own rule files."""
    hooks: HookSupport | None = None
    mcp: McpSupport | None = None
    more_mcp: tuple[McpSupport, ...] = ()
    """For its other products."""

    # Where it cuts text.
    file_bytes: int | None = None
    """For any one file."""
    entry_bytes: int | None = None
    """For the entry files from the root down to the working folder, all together."""
    always_tokens: int | None = None
    """For all always-on text together."""

    def changed(self, **facts: object) -> Agent:
        return Agent(**{**vars(self), **facts})

    def skill_listing(self, name: str, description: str, folder: str) -> str:
        """What the agent is told of a skill at start."""
        if self.lists_descriptions:
            return f"{name}: {description}"
        return f"{name}: {folder}/SKILL.md"
