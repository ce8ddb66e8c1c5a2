"""Why a file or rule loads, or does not, in each agent."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from rulefold import blocks, layout
from rulefold.agents.known import AGENTS, Agent
from rulefold.agents.loading import Load, loads
from rulefold.agents.project import ProjectFiles
from rulefold.catalog import Entry
from rulefold.diagnostics import Report
from rulefold.globs import matches
from rulefold.model import Rule
from rulefold.settings import Tokenizer
from rulefold.sources import read_file
from rulefold.sync.checks import chain_sizes
from rulefold.sync.plan import Placement, Planner
from rulefold.tokens import count_tokens


class Answer(Struct, frozen=True):
    agent: str
    what: str
    """A rule's ref, a skill's name, or a file."""
    when: str
    """start, path, pointer, request or never."""
    file: str
    tokens: int
    why: str


def explain_files(project: ProjectFiles, agent: Agent, path: str | None, tokenizer: Tokenizer) -> list[Answer]:
    """What the agent loads at start and, given a path, for that path. This reads the disk, not the sources."""
    found: list[tuple[str, str, str, str]] = []
    for name in agent.user_files:
        if os.path.isfile(own := Path.home() / name):
            found.append((f"~/{name}", "start", read_file(own).decode(errors="replace"), "your own file"))
    for load in loads(agent, project):
        if load.scope.when == "start":
            why = "the skill's listing" if load.is_listing else f"imported by {load.via}" if load.via else "always on"
            found.append((load.file, "start", load.text, why))
        elif path and load.scope.when == "path" and _matches(load, path):
            found.append((load.file, "path", load.text, f"matches {', '.join(load.scope.globs)}"))
    for file in project.nested if path and agent.name == "codex" else ():
        if posixpath.basename(file).startswith("AGENTS") and path and path.startswith(f"{posixpath.dirname(file)}/"):
            found.append((file, "never", "", "Codex reads this only when it is started in or below its folder"))
    tokens = count_tokens([text for _, _, text, _ in found], tokenizer)
    return [Answer(agent.name, file, when, file, n, why) for (file, when, _, why), n in zip(found, tokens, strict=True)]


def _matches(load: Load, path: str) -> bool:
    try:
        return matches(load.scope.globs, path)
    except ValueError:  # a hand-written pattern that no dialect can use
        return False


def flag_mistakes(project: ProjectFiles, agent: Agent, report: Report) -> None:
    found = loads(agent, project)
    for load in found:
        if load.scope.mistake:
            code = "always-loaded" if load.scope.when == "start" and not load.is_listing else "ignored-file"
            report.warning(code, project.at(load.file), load.scope.mistake)
        if agent.file_bytes and len(load.text.encode()) > agent.file_bytes:
            report.warning(
                "over-limit", project.at(load.file), f"{agent.name} cuts a file at {agent.file_bytes:,} bytes"
            )
    read = {project.real(load.file) for load in found}
    has_own = any(project.read(path) for path in agent.entry_files)
    is_hand_written = blocks.without_block(blocks.parts_of(project.read("AGENTS.md") or b"", project.at("AGENTS.md")))
    if has_own and is_hand_written and project.real("AGENTS.md") not in read:
        hint = "If it should, import it with a line `@AGENTS.md`."
        report.note("ignored-file", project.at("AGENTS.md"), f"{agent.name} does not read this file", hint)
    if agent.entry_bytes:
        root = sum(len(load.text.encode()) for load in found if load.scope.when == "start" and not load.is_listing)
        for path, size in chain_sizes(project, root).items():
            if size > agent.entry_bytes:
                message = f"{agent.name} keeps {agent.entry_bytes:,} bytes of the files down to this one, of {size:,}"
                report.warning("over-limit", project.at(path), message)


class RuleExplainer:
    """Answers from the plan of a sync."""

    def __init__(self, planner: Planner) -> None:
        self.planner, self.build = planner, planner.build
        self.rules = {f"{skill.name}/{rule.id}": rule for skill in self.build.skills for rule in skill.rules}
        self.files: dict[tuple[str, str], dict[str, Placement]] = defaultdict(dict)
        for place in planner.placements:
            for agent in place.readers:
                self.files[place.ref, agent].setdefault(place.kind, place)

    def for_path(self, agent: str, path: str) -> Iterator[Answer]:
        """Rules that arrive through their skill, and have no paths of their own, are summed up by that skill."""
        summed: dict[str, Answer] = {}
        for entry in self.build.catalog if agent in self.planner.agents else ():
            rule = self.rules[entry.ref]
            if rule.delivery.load[agent] != "skill" or rule.paths:
                yield self.for_rule(agent, entry, path)
            elif entry.skill not in summed:
                summed[entry.skill] = self._through_skill(agent, entry.skill, rule.delivery.paths, path)
        yield from summed.values()

    def for_rule(self, agent: str, entry: Entry, path: str | None = None) -> Answer:
        rule, files = self.rules[entry.ref], self.files[entry.ref, agent]
        load, globs = rule.delivery.load[agent], rule.delivery.paths

        def answer(when: str, file: str, why: str) -> Answer:
            return Answer(
                agent, entry.ref, when, file, self.build.manifest.files[entry.page()].tokens * bool(file), why
            )

        if agent not in self.planner.agents:
            return answer("never", "", f"not synced; run `rulefold sync --agent {agent}`")
        if "inlined" in files:
            return answer(
                "start",
                files["inlined"].file,
                "always on" if load == "always" else "in a file shared with another agent",
            )
        if load == "never" and "native" not in files:
            return answer("never", "", "its `agents` or `load` leaves this agent out")
        if path and globs and not matches(globs, path):
            return answer("never", "", f"the path does not match {', '.join(globs)}{_or_intent(rule)}")
        scope = f"for {', '.join(globs)}" if globs else "for no file"
        if "native" in files:
            return answer("path", files["native"].file, f"a native rule {scope}{_or_intent(rule)}")
        page = f"{self.planner.homes[entry.skill, agent]}/{entry.page()}"
        if self.planner.plan.choices.hooks and AGENTS[agent].hooks_file and (rule.paths or (globs and load == "lazy")):
            return answer("path", page, f"the hook delivers it {scope}{_or_intent(rule)}")
        if pointer := files.get("row") or files.get("trigger"):
            return answer("pointer", pointer.target or page, f"{pointer.file} points to it {scope}{_or_intent(rule)}")
        return answer("request", page, f"selected from its skill's index when: {entry.applies_when}")

    def _through_skill(self, agent: str, skill: str, globs: Sequence[str], path: str) -> Answer:
        if globs and not matches(globs, path):
            return Answer(agent, skill, "never", "", 0, f"the path does not match {', '.join(globs)}")
        tokens = sum(self.build.manifest.files[f"{skill}/{page}"].tokens for page in (layout.ROUTER, layout.INDEX))
        row = self.files[skill, agent]["row"]
        return Answer(
            agent, skill, "pointer", row.target, tokens, f"{row.file} points to it; rules come from its index"
        )


def _or_intent(rule: Rule) -> str:
    return f"; it also serves requests about {', '.join(rule.delivery.intent)}" if rule.delivery.intent else ""
