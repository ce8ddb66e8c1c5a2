"""Reading and writing the files of topics."""

from collections.abc import Sequence

from rulefold.agents.loading import LoadedFile, is_instruction_file
from rulefold.base.diagnostics import Position, Report, failure
from rulefold.base.globs import rooted
from rulefold.compiler.parse.delivery import command_problems, read_commands, read_intent
from rulefold.compiler.parse.paths import read_paths
from rulefold.files.project_files import ProjectFiles
from rulefold.files.sources import is_markdown
from rulefold.markdown.frontmatter import dump_fields, split_frontmatter, with_usual_keys
from rulefold.model.agent import RuleFormat
from rulefold.model.agents import AGENTS
from rulefold.model.fields import Fields
from rulefold.model.keys import RULE_SPELLINGS
from rulefold.model.topic import TOPIC_FOLDERS, Topic, Triggers, native_topic_folder

_LISTED_IN = "listedIn"
_DOCUMENT = "document"


def read_topics(project: ProjectFiles, report: Report) -> list[Topic]:
    """Every topic of a project. A file without `listedIn` is none, and a faulty one is reported and left out."""
    formats = [agent.rule_format for agent in AGENTS.values() if agent.rule_format]
    topics = []
    for folder in (*TOPIC_FOLDERS, *map(native_topic_folder, formats)):
        for path in filter(is_markdown, project.files_under(folder)):
            letters = (project.read(path) or b"").replace(b"\0", b"").lower()  # also of a file saved as UTF-16
            if _LISTED_IN.lower().encode() in letters:
                with report.collecting():
                    topics += _topic_in(path, project, report)
            elif folder in TOPIC_FOLDERS and not path.lower().endswith("/readme.md"):
                hint = f"Add `{_LISTED_IN}`, with the path of the entry file that should list it."
                report.warning("unlisted-topic", project.at(path), "no list leads an agent to this file", hint)
    return topics


def topics_in_reach(topics: Sequence[Topic], loaded: Sequence[LoadedFile], project: ProjectFiles) -> list[Topic]:
    """The topics that are listed in what one agent loads at start."""
    at_start = {project.real(load.file) for load in loaded if load.scope.when == "start"}
    return [topic for topic in topics if any(project.real(file) in at_start for file in topic.listed_in)]


def topic_text(topic: Topic, body: str, rule_format: RuleFormat | None) -> str:
    """A topic's file. With a `rule_format`, that agent loads it by itself for the topic's paths."""
    triggers = topic.triggers
    native_header = ""
    if rule_format:
        native_header = (
            rule_format.write_header([pattern for glob in triggers.paths for pattern in rooted(glob)]) + "\n"
        )
    values = {
        "paths": [] if rule_format else list(triggers.paths),
        "whenCommand": list(triggers.commands),
        "intent": list(triggers.intent),
        "appliesWhen": triggers.condition,
        _DOCUMENT: topic.document,
        _LISTED_IN: list(topic.listed_in),
    }
    header = dump_fields({key: value for key, value in values.items() if value})
    return f"---\n{native_header}{header}---\n\n{body}"


def as_stored(triggers: Triggers, rule_format: RuleFormat | None) -> Triggers:
    """Triggers as they read back from a topic's file. An agent's own format spells globs in its own way."""
    fields, _body, _ = split_frontmatter(topic_text(Topic("", triggers, ()), "", rule_format), Position(""))
    return _triggers(with_usual_keys(fields, RULE_SPELLINGS, Report()))


def _triggers(fields: Fields) -> Triggers:
    return Triggers(read_paths(fields), read_commands(fields), read_intent(fields), fields.text("appliesWhen"))


def _topic_in(path: str, project: ProjectFiles, report: Report) -> list[Topic]:
    written, _body, _ = split_frontmatter(project.text(path) or "", project.at(path))
    fields = with_usual_keys(written, RULE_SPELLINGS | {_LISTED_IN: _LISTED_IN, _DOCUMENT: _DOCUMENT}, report)
    if _LISTED_IN not in fields.values:
        return []
    for problem in command_problems(fields):
        report.warning("bad-value", fields.position("whenCommand"), problem)
    triggers = _triggers(fields)
    if triggers == Triggers():
        hint = "Give it `paths`, `whenCommand`, `intent` or `appliesWhen`."
        raise failure("no-trigger", fields.at, "nothing says when this topic applies", hint)
    if not triggers.paths and not path.startswith(TOPIC_FOLDERS):
        message = "without `paths`, an agent may load a file in its rule folder for every task"
        report.warning("always-loaded", fields.at, message, f"Move it to {TOPIC_FOLDERS[0]}.")
    listed_in = _existing_files(fields, _LISTED_IN, fields.texts(_LISTED_IN), project)
    for file in listed_in:
        if not is_instruction_file(file, project):
            raise failure("bad-value", fields.position(_LISTED_IN), f"`{file}` is no entry file or rule file")
    document = fields.text(_DOCUMENT)
    if document:
        _existing_files(fields, _DOCUMENT, (document,), project)
    return [Topic(path, triggers, listed_in, document)]


def _existing_files(fields: Fields, key: str, paths: tuple[str, ...], project: ProjectFiles) -> tuple[str, ...]:
    if not paths:
        raise fields.bad_value(key, "a file's path from the project's root")
    for path in paths:
        if project.read(path) is None:
            raise failure(
                "bad-value", fields.position(key), f"`{key}` names `{path}`, which is no file of this project"
            )
    return paths
