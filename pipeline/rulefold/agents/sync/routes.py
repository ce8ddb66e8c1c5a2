"""Plan how each rule reaches each agent: inlined, as a native rule file, or through a pointer in an entry file."""

from dataclasses import replace
from functools import cached_property

from msgspec import Struct

from rulefold.agents.loading import rule_formats
from rulefold.agents.sync.blocks import Blocks
from rulefold.agents.sync.hook_table import comes_by_content
from rulefold.agents.sync.pages import BlockContent, Row, moved_page, native_file
from rulefold.agents.sync.plan import Placement, PlacementKind, Plan
from rulefold.base import limits
from rulefold.base.diagnostics import RulefoldError
from rulefold.base.settings import Settings
from rulefold.compiler.parse.delivery import read_commands
from rulefold.compiler.parse.paths import read_paths
from rulefold.model import layout
from rulefold.model.agent import Agent, RuleFormat
from rulefold.model.build import Build
from rulefold.model.catalog import Entry
from rulefold.model.delivery import Load
from rulefold.model.fields import Fields
from rulefold.model.graph import Node
from rulefold.model.invocation import manual_for
from rulefold.model.rule import Rule
from rulefold.model.skill import Skill


class _LazyRow(Struct, frozen=True):
    """A lazy rule's row, and the agents that need it."""

    entry: Entry
    row: Row
    agents: set[str]


class RoutePlanner:
    """Adds native rules to a plan whose skills are placed, and text to the blocks of the root or of one package."""

    def __init__(self, plan: Plan, build: Build, blocks: Blocks, settings: Settings) -> None:
        self.plan = plan
        self.build = build
        self.project = blocks.project
        self.chooser = blocks.chooser
        self.settings = settings
        self._blocks = blocks.contents

    def route_skill(self, skill: Skill) -> None:
        """A manual-only skill gets no pointer. Those of its rules that have triggers of their own keep theirs."""
        manual = manual_for(skill)
        through_skill: set[str] = set()
        lazy_rows = []
        for rule in skill.rules:
            entry = self.build.catalog.rules[rule.ref]
            through_skill |= self._loading(rule, "skill") - manual
            self._inline(rule, entry)

            lazy = self._loading(rule, "lazy")
            needing_a_row = lazy - self._write_native_rules(rule, entry, lazy)
            if rule.paths:  # no row of its skill leads these agents to it
                needing_a_row |= self._loading(rule, "skill") & manual
            commands = rule.delivery.commands
            if rule.when_code and not rule.delivery.paths and not self.project.is_home:
                self._ask_for_review(rule, needing_a_row)
            elif needing_a_row and (rule.delivery.paths or not commands):
                lazy_rows.append(_LazyRow(entry, Row(rule.id, rule.delivery.paths, entry.applies_when), needing_a_row))
            intent = rule.delivery.intent
            if intent != skill.delivery.intent:
                self._point(rule.ref, entry.page(), self._loading(rule, "lazy", "skill"), intent=intent)
            elif intent and lazy:
                self._point(rule.ref, entry.page(), lazy | (self._loading(rule, "skill") - manual), intent=intent)
            # With its skill's commands, a rule that is selected from the index is found through the skill's line.
            has_its_own = bool(read_commands(rule.fields))
            self._point_commands(
                rule.ref, entry.page(), self._loading(rule, "lazy", "skill") if has_its_own else lazy, commands
            )

        skill_row = Row(skill.name, row_globs(skill), skill.scope or skill.description)
        router = layout.in_skill(skill.name, layout.ROUTER)
        self._point(skill.name, router, through_skill, skill_row, skill.delivery.intent)
        self._point_commands(skill.name, router, through_skill, skill.delivery.commands)
        if len(lazy_rows) > self.settings.sync.router_rows:
            self._point_to_table(skill, lazy_rows)
        else:
            for lazy_row in lazy_rows:
                self._point(lazy_row.entry.ref, lazy_row.entry.page(), lazy_row.agents, lazy_row.row)

    def _inline(self, rule: Rule, entry: Entry) -> None:
        agents = self._loading(rule, "always")
        for channel in self.chooser.reaching(agents):
            readers = agents.intersection(channel.readers)
            headings = [rule.delivery.sections.get(agent, "") for agent in sorted(readers)]
            heading = next(filter(None, headings), "")
            page = self._page_in(channel.path, entry, readers, top_level=3 if heading else 2)
            self._blocks[channel].sections.setdefault(heading, []).append(page)
            self.plan.placements.append(Placement(rule.ref, "inlined", channel.path, channel.readers))

    def _write_native_rules(self, rule: Rule, entry: Entry, agents: set[str]) -> set[str]:
        """Write the rule in each agent's own format, and return the agents that then need no row.

        They are written with hooks too, for whoever has not installed rulefold.
        """
        if not rule.delivery.paths or not agents:
            return set()
        served = set()
        for name, rule_format in self._native_formats(rule, agents).items():
            path = self.project.real_for_writing(f"{rule_format.folder}/{entry.skill}--{entry.id}{rule_format.suffix}")
            page = self._page_in(path, entry, {name})
            self.plan.files[path] = native_file(rule_format, rule.delivery.paths, rule.ref, page, rule.fields.values)
            self.plan.placements.append(Placement(rule.ref, "native", path, self._readers_of_rule_files[name]))
            if not rule_format.needs_a_row_too:
                served.add(name)
        return served

    def _native_formats(self, rule: Rule, names: set[str]) -> dict[str, RuleFormat]:
        """The formats to write for a lazy rule, by agent, so that as few of these agents as possible get it twice."""
        formats = {}
        for name in sorted(names):
            agent = self.project.agents[name]
            if not agent.rule_format or name not in self._readers_of_rule_files:
                continue
            # The hook brings such a rule for the few edits that it is about. Without the hook, its row serves.
            is_better_by_hook = self.plan.choices.hooks and agent.hooks and comes_by_content(rule)
            if not (is_better_by_hook and agent.rule_format.needs_a_row_too):
                formats[name] = agent.rule_format

        def needs_a_file(agent: Agent) -> bool:
            """One that reads another's file gets a row instead, since only some of its versions read that file."""
            return agent.needs_its_own_files or formats.keys().isdisjoint(agent.also_reads_rules_of)

        return {name: own for name, own in formats.items() if needs_a_file(self.project.agents[name])}

    @cached_property
    def _readers_of_rule_files(self) -> dict[str, tuple[str, ...]]:
        """For each agent whose rule files can be written, all the agents that read them."""
        agents = [self.project.agents[name] for name in self.plan.choices.agents]
        return {
            owner.name: tuple(agent.name for agent in agents if owner.rule_format in rule_formats(agent))
            for owner in agents
            if owner.rule_format and not self.project.has(owner.rule_format.folder)  # a file may have that name
        }

    def _point_to_table(self, skill: Skill, lazy_rows: list[_LazyRow]) -> None:
        """Many rows would cost more than they save, so they move to a file. Past its limit, the router serves."""
        agents = {agent for lazy_row in lazy_rows for agent in lazy_row.agents}
        tables = self._route_tables(skill, lazy_rows, agents)
        self.plan.tables.update(tables)
        self.plan.files.update({self.project.real_for_writing(path): table for path, table in tables.items()})
        page = layout.in_skill(skill.name, layout.ROUTES if tables else layout.ROUTER)
        row = Row(skill.name, ("**/*",), "Which of its rules match which files.")
        self._point(skill.name, page, agents, row, kind="table")
        for lazy_row in lazy_rows:
            for agent in lazy_row.agents:
                file = self.plan.installed(page, [agent])
                self.plan.placements.append(Placement(lazy_row.entry.ref, "row", file, (agent,)))

    def _route_tables(self, skill: Skill, lazy_rows: list[_LazyRow], agents: set[str]) -> dict[str, bytes]:
        """A file of the rows for each copy of the skill, or none if a client would cut it."""
        if sum(len(lazy_row.row.purpose) for lazy_row in lazy_rows) > limits.READ_BYTES:
            return {}  # known without rendering thousands of rows
        tables = {}
        for home in sorted({self.plan.homes[skill.name, agent] for agent in agents}):
            rows = [
                replace(lazy_row.row, path=self._shown(f"{home}/{lazy_row.entry.page()}")) for lazy_row in lazy_rows
            ]
            tables[f"{home}/{skill.name}/{layout.ROUTES}"] = BlockContent(rows).render().encode()
        return tables if max(map(len, tables.values())) <= limits.READ_BYTES else {}

    def _point(
        self,
        subject: Node,
        page: str,
        agents: set[str],
        row: Row | None = None,
        intent: tuple[str, ...] = (),
        kind: PlacementKind = "row",
    ) -> None:
        """Send these agents to a page of the build: by a row for files, and by a trigger for intent words."""
        for channel in self.chooser.reaching(agents):
            path = self.plan.installed(page, agents.intersection(channel.readers))
            if row:
                self._blocks[channel].rows.append(replace(row, path=self._shown(path)))
                self.plan.placements.append(Placement(subject, kind, channel.path, channel.readers, path))
            if intent:
                self._blocks[channel].triggers.setdefault(intent, []).append(self._shown(path))
                self.plan.placements.append(Placement(subject, "trigger", channel.path, channel.readers, path))

    def _point_commands(self, subject: Node, page: str, agents: set[str], commands: tuple[str, ...]) -> None:
        """Send these agents to a page of the build before they run one of the commands, if there are any."""
        if not commands:
            return
        for channel in self.chooser.reaching(agents):
            path = self.plan.installed(page, agents.intersection(channel.readers))
            self._blocks[channel].commands.setdefault(commands, []).append(self._shown(path))
            self.plan.placements.append(Placement(subject, "command", channel.path, channel.readers, path))

    def _ask_for_review(self, rule: Rule, agents: set[str]) -> None:
        """No row can say when a rule is due that only code triggers. The index serves whoever has no rulefold."""
        for channel in self.chooser.reaching(agents):
            readers = agents.intersection(channel.readers)
            index = self.plan.installed(layout.in_skill(rule.ref.skill, layout.INDEX), readers)
            if index not in self._blocks[channel].reviewed_indexes:
                self._blocks[channel].reviewed_indexes.append(index)
            self.plan.placements.append(Placement(rule.ref, "review", channel.path, channel.readers, index))

    def _shown(self, path: str) -> str:
        return f"~/{path}" if self.project.is_home else path

    def _page_in(self, destination: str, entry: Entry, agents: set[str], top_level: int = 0) -> str:
        required_pages = [self.build.catalog.rules[ref].page() for ref in entry.requires_selected]
        required = [self._shown(self.plan.installed(page, agents)) for page in required_pages]
        return moved_page(self.build, entry, self.plan.home(entry.skill, agents), destination, top_level, required)

    def _loading(self, rule: Rule, *loads: Load) -> set[str]:
        """The agents being synced that load a rule in one of these ways."""
        agents = set(rule.delivery.agents_with(*loads)).intersection(self.plan.choices.agents)
        return {name for name in agents if (rule.ref.skill, name) in self.plan.homes}


def row_globs(skill: Skill) -> tuple[str, ...]:
    """The files of a skill's row: its metadata's `paths`, or else those of its SKILL.md. None means any file."""
    if skill.delivery.paths:
        return skill.delivery.paths
    try:
        return read_paths(Fields(skill.metadata.at, skill.header))
    except RulefoldError:  # they were written for a client, and a row for too many files does no harm
        return ()
