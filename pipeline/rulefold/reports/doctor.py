"""Where a project has drifted from its registry: in its read copy, in what was synced, and in what agents are told."""

import re
from pathlib import Path
from typing import Any

from rulefold.agents.loading import loads
from rulefold.agents.sync.record import load_record
from rulefold.base.diagnostics import Diagnostic, Position, Report, failure
from rulefold.base.formats import line_of, load_json
from rulefold.files.project_files import ProjectFiles
from rulefold.files.trees import read_tree
from rulefold.model import hook_formats
from rulefold.model.agents import AGENTS
from rulefold.model.hook_table import HookTable, PublishedRuleSet
from rulefold.project.registry.client import Client
from rulefold.project.registry.merging import content_hash

_COMPARED_PARTS = ("items", "guards", "paths", "commands")
# The start of a relative path: after `./`, or where no longer path or word goes before it.
_START_OF_PATH = r"(?:(?<![\w./-])|(?<=\./))"
_REST_OF_PATH = r"[\w./-]*"


def diagnose(client: Client, folder: Path, project: ProjectFiles) -> tuple[Diagnostic, ...]:
    """Compare a project, whose read copy of the rules is `folder`, with the registry. Nothing is changed."""
    report = Report()
    _check_copy(client, folder, report)
    with report.collecting():
        _check_synced(client, project, report)
    _check_pointers(folder, project, report)
    return report.diagnostics


def _check_copy(client: Client, folder: Path, report: Report) -> None:
    """Each file of the read copy should be that of the latest rule set."""
    local = read_tree(folder) if folder.is_dir() else {}
    remote = client.sources()
    if not local:
        return  # a machine need not keep a copy
    for path in sorted({*local, *remote.files}):
        content = local.get(path)
        if content_hash(content) == content_hash(remote.file(path).content):
            continue
        at = Position((folder / path).as_posix())
        hint = "Run `rulefold registry pull`."
        if content is None:
            report.error("stale-copy", at, f"this read copy is missing from version {remote.version}", hint)
        elif content_hash(content) in remote.file(path).hashes:
            report.error("stale-copy", at, f"this read copy is older than version {remote.version}", hint)
        else:
            hint = "Propose the change with `rulefold registry push`, or drop it with `rulefold registry discard`."
            report.error("edited-copy", at, "no version in the registry has this content", hint)


def _check_synced(client: Client, project: ProjectFiles, report: Report) -> None:
    """The hook's table shows which rules were installed, and they should be the latest."""
    data = project.read(hook_formats.FILE)
    if data is None:
        return
    at = project.at(hook_formats.FILE)
    stored = load_json(data, dict[str, Any], at.file)
    synced = _comparable(stored, HookTable.__required_keys__, at, "Delete it, then run `rulefold sync`.")

    answer = client.rule_set()
    if not answer:
        return
    published = _comparable(answer, PublishedRuleSet.__required_keys__, Position(client.url))
    if not _has_the_same_rules(synced, published):
        message = f"the installed skills are not those of version {published['version']}"
        report.warning("stale-copy", at, message, "Pull, then run `rulefold sync`.")


def _has_the_same_rules(synced: dict[str, Any], published: dict[str, Any]) -> bool:
    """A rule that a package overrides is installed with an exception, which also shows in its index and triggers."""
    items = synced["items"]
    if not any("notIn" in item for item in items.values()):
        return all(synced.get(part) == published.get(part) for part in _COMPARED_PARTS)
    plain_rules = [key for key, item in items.items() if "rank" in item and "notIn" not in item]
    return items.keys() == published["items"].keys() and all(
        items[key] == published["items"][key] for key in plain_rules
    )


def _comparable(stored: dict[str, Any], keys: frozenset[str], at: Position, repair: str = "") -> dict[str, Any]:
    """A stored table or rule set in the form that is compared. One that is newer or damaged is a failure."""
    stated_format = stored.get("format")
    if isinstance(stated_format, int) and stated_format > hook_formats.FORMAT:
        message = f"a newer rulefold wrote this table of rules, in format {stated_format}"
        raise failure("newer-format", at, message, "Upgrade rulefold.")

    damaged = failure("bad-value", at, "this table of rules is damaged", repair)
    if not keys <= stored.keys():
        raise damaged
    try:
        return hook_formats.comparable(hook_formats.in_current_format(stored), AGENTS)
    except (AttributeError, KeyError, TypeError, ValueError):
        raise damaged from None


def _check_pointers(folder: Path, project: ProjectFiles, report: Report) -> None:
    """An agent that is sent to a read copy may read old rules there, or edit them."""
    folder_in_project = project.real(str(folder.resolve()))
    if not folder_in_project:
        return
    pointer = re.compile(f"{_START_OF_PATH}{re.escape(folder_in_project)}/{_REST_OF_PATH}")
    generated = load_record(project).files.keys()
    loaded = {entry.file for agent in AGENTS.values() for entry in loads(agent, project)}
    for file in loaded - generated:
        text = (project.read(file) or b"").decode(errors="replace")
        for path in dict.fromkeys(pointer.findall(text)):
            message = f"this points to the read copy `{path.rstrip('.')}`"
            report.warning("points-to-copy", project.at(file, line_of(path, text)), message, "Name the rule's ref.")
