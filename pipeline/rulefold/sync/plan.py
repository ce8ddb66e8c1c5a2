"""Decide every file, block and setting that a sync wants."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from rulefold import layout, limits
from rulefold.agents.known import AGENTS
from rulefold.agents.loading import entry_loads
from rulefold.agents.native import FORMATS, MARK
from rulefold.agents.project import ProjectFiles
from rulefold.catalog import Entry
from rulefold.check.edges import reachable_skills
from rulefold.compiler import Build
from rulefold.diagnostics import Report
from rulefold.model import Load, Rule, Skill
from rulefold.render.index import without_rules
from rulefold.settings import Settings
from rulefold.sync import text
from rulefold.sync.channels import Channel, chooser, inside, skill_channels, text_channels
from rulefold.sync.state import Choices, Plan
from rulefold.sync.text import Row


@dataclass
class _Block:
    rows: list[Row] = field(default_factory=list)
    triggers: dict[tuple[str, ...], list[str]] = field(default_factory=lambda: defaultdict(list))
    sections: dict[str, list[str]] = field(default_factory=lambda: {"": []})


@dataclass(frozen=True)
class Placement:
    """Where one rule goes, for `explain` and for the report of double loads."""

    ref: str
    kind: str
    """inlined, native, row or trigger."""
    file: str
    readers: tuple[str, ...]
    target: str = ""
    """The file that a row or trigger points to."""


class Planner:
    def __init__(self, build: Build, project: ProjectFiles, choices: Choices, settings: Settings) -> None:
        """`project` is the user's part of it."""
        self.build, self.project, self.settings = build, project, settings
        self.agents = choices.agents
        self.plan = Plan(choices)
        self.report = Report()
        self.placements: list[Placement] = []
        self.homes: dict[tuple[str, str], str] = {}
        """For each skill and agent, the folder that the skill is installed in."""
        self.own_text: dict[str, str] = {}
        """Our always-on text, by file."""
        self._choose = chooser(text_channels(project, self.agents))
        self._blocks: dict[Channel, _Block] = defaultdict(_Block)
        self._imports: dict[str, str] = {}

        self._install_skills()
        for skill in filter(lambda skill: skill.rules, build.skills):
            self._route(skill)
        for channel, block in self._blocks.items():
            self._write(channel, block)
        if "claude" in self.agents and any(load.file == "AGENTS.md" for load in entry_loads(AGENTS["claude"], project)):
            # Claude reads the user's AGENTS.md only while it has no file of its own.
            self._imports[inside(project, "CLAUDE.md")] = "@AGENTS.md\n"
        for path, line in self._imports.items():
            self.plan.blocks[path] = f"{self.plan.blocks.get(path, '')}\n{line}"

    def _wanting(self, rule: Rule, *loads: Load) -> frozenset[str]:
        return frozenset(agent for agent in self.agents if rule.delivery.load[agent] in loads)

    def _install_skills(self) -> None:
        skills = {skill.name: skill for skill in self.build.skills}
        targets = {name: self._audience(skill) for name, skill in skills.items()}
        companions = {name: [companion.skill for companion in skill.companions] for name, skill in skills.items()}
        choose = chooser(skill_channels(self.project, self.agents))
        wanted: dict[Channel, set[str]] = defaultdict(set)
        for name, reached in reachable_skills(companions).items():
            for channel in choose(targets[name]):  # a companion is linked to as a sibling folder
                wanted[channel] |= {name, *reached}
        for channel, names in sorted(wanted.items(), key=lambda item: item[0].path):
            readers = frozenset(channel.readers)
            hidden = {
                entry.code
                for name in names
                for rule, entry in self._rules(skills[name])
                if not self._gets(rule, readers)
            }
            folders = {name: inside(self.project, f"{channel.path}/{name}") for name in names}
            for path, data in self.build.files.items():
                name, _, rest = path.partition("/")
                if name in names:
                    is_index = rest == layout.INDEX or rest.startswith(f"{layout.INDEXES}/")
                    self.plan.files[f"{folders[name]}/{rest}"] = without_rules(data, hidden) if is_index else data
            for name, agent in ((name, agent) for name in names for agent in channel.readers):
                self.homes.setdefault((name, agent), channel.path)
        if twice := [agent for agent in self.agents if sum(agent in channel.readers for channel in wanted) > 1]:
            folders_read = " and ".join(sorted(channel.path for channel in wanted))
            message = f"{' and '.join(twice)} may list each skill twice, from {folders_read}; other agents need both"
            self.report.note("double-load", self.project.at(min(channel.path for channel in wanted)), message)

    def _audience(self, skill: Skill) -> frozenset[str]:
        contracts = [rule.delivery for rule in skill.rules] or [skill.delivery]
        return frozenset(agent for agent in self.agents if any(one.load[agent] != "never" for one in contracts))

    def _gets(self, rule: Rule, agents: frozenset[str]) -> bool:
        return bool(agents - self._wanting(rule, "never"))

    def _rules(self, skill: Skill) -> Iterator[tuple[Rule, Entry]]:
        return zip(skill.rules, self.build.catalog.skills[skill.name].rules if skill.rules else (), strict=True)

    def _route(self, skill: Skill) -> None:
        through_skill: set[str] = set()
        rows: list[tuple[Entry, Rule, frozenset[str]]] = []
        for rule, entry in self._rules(skill):
            through_skill |= self._wanting(rule, "skill")
            self._inline(rule, entry)
            if lazy := self._wanting(rule, "lazy"):
                pointed = lazy - self._write_native(rule, entry, lazy)
                rows += [(entry, rule, pointed)] * bool(pointed)
            if (intent := rule.delivery.intent) and (lazy or intent != skill.delivery.intent):
                self._point(entry.ref, entry.page(), self._wanting(rule, "lazy", "skill"), intent=intent)

        row = text.skill_row(skill)
        self._point(skill.name, f"{skill.name}/{layout.ROUTER}", frozenset(through_skill), row, skill.delivery.intent)
        if len(rows) > self.settings.sync.router_rows:
            self._point_to_table(skill, rows)
            return
        for entry, rule, pointed in rows:
            self._point(entry.ref, entry.page(), pointed, text.rule_row(rule, entry))

    def _point_to_table(self, skill: Skill, rows: list[tuple[Entry, Rule, frozenset[str]]]) -> None:
        """Many rows would cost more than they save, so they move to a file; past its limit, the index serves."""
        agents = frozenset().union(*(pointed for _, _, pointed in rows))
        page = f"{skill.name}/{layout.ROUTES}"
        may_fit = sum(len(entry.applies_when) for entry, _, _ in rows) <= limits.READ_BYTES
        tables = {
            inside(self.project, f"{home}/{page}"): text.block(
                [text.rule_row(rule, e).to(f"{home}/{e.page()}") for e, rule, _ in rows]
            ).encode()
            for home in sorted({self.homes[skill.name, agent] for agent in agents if may_fit})
        }
        if may_fit and max(map(len, tables.values())) <= limits.READ_BYTES:
            self.plan.files |= tables
        else:
            page = f"{skill.name}/{layout.ROUTER}"
        self._point(skill.name, page, agents, text.table_row(skill))
        for entry, _, pointed in rows:
            self.placements += [
                Placement(entry.ref, "row", self._installed(page, frozenset({a})), (a,)) for a in pointed
            ]

    def _point(
        self, ref: str, page: str, agents: frozenset[str], row: Row | None = None, intent: tuple[str, ...] = ()
    ) -> None:
        for channel in self._choose(agents):
            path = self._installed(page, agents & {*channel.readers})
            if row:
                self._blocks[channel].rows.append(row.to(path))
                self.placements.append(Placement(ref, "row", channel.path, channel.readers, path))
            if intent:
                self._blocks[channel].triggers[intent].append(path)
                self.placements.append(Placement(ref, "trigger", channel.path, channel.readers, path))

    def _inline(self, rule: Rule, entry: Entry) -> None:
        agents = self._wanting(rule, "always")
        for channel in self._choose(agents):
            readers = agents & {*channel.readers}
            heading = next(filter(None, (rule.delivery.sections.get(agent) for agent in sorted(readers))), "")
            page = self.page_in(channel.path, entry, readers, 3 if heading else 2)
            self._blocks[channel].sections.setdefault(heading, []).append(page)
            self.placements.append(Placement(entry.ref, "inlined", channel.path, channel.readers))

    def _write_native(self, rule: Rule, entry: Entry, agents: frozenset[str]) -> set[str]:
        """Returns the agents that need no row as well."""
        if not rule.delivery.paths:
            return set()
        served = {agent for agent in agents if AGENTS[agent].rule_formats}
        if self.plan.choices.hooks:
            served.discard("claude")  # the hook delivers it, and sooner; a native rule would come a second time
        if "claude" in served:
            served.discard("copilot")  # VS Code reads Claude's file; Copilot's other clients follow the row
        for agent in sorted(served):
            name = AGENTS[agent].rule_formats[0]
            form = FORMATS[name]
            path = inside(self.project, f"{form.folder}/{entry.skill}--{entry.id}{form.suffix}")
            page = self.page_in(path, entry, frozenset({agent}))
            header = form.header(rule.delivery.paths)
            self.plan.files[path] = f"---\n{header}\n---\n\n{MARK.format(entry.ref)}\n\n{page}".encode()
            readers = tuple(other for other in self.agents if name in AGENTS[other].rule_formats)
            self.placements.append(Placement(entry.ref, "native", path, readers))
        # Claude's own rules arrive only after a first write, and do not survive compaction.
        return served - {"claude"}

    def page_in(self, destination: str, entry: Entry, agents: frozenset[str], top_level: int = 0) -> str:
        required = [self._installed(self.build.catalog.rules[ref].page(), agents) for ref in entry.requires_selected]
        home = self._home(entry.skill, agents)
        return text.moved(self.build.files, entry.page(), home, destination, top_level, required)

    def _home(self, skill: str, agents: frozenset[str]) -> str:
        """Any agent can read any copy, so a shared file names the first."""
        return min(self.homes[skill, agent] for agent in agents)

    def _installed(self, page: str, agents: frozenset[str]) -> str:
        return f"{self._home(page.partition('/')[0], agents)}/{page}"

    def _write(self, channel: Channel, block: _Block) -> None:
        sections = {heading: pages for heading, pages in block.sections.items() if pages}
        body = text.block(block.rows, block.triggers, sections)
        self.own_text[channel.path] = body
        owner = next(
            (AGENTS[name] for name in self.agents if self.project.real(AGENTS[name].private_file) == channel.path), None
        )
        if not owner or owner.private_file in owner.entry_files:
            self.plan.blocks[channel.path] = body
        elif owner.rule_formats:
            header = FORMATS[owner.rule_formats[0]].header(())
            self.plan.files[channel.path] = f"---\n{header}\n---\n\n{MARK.format('your skills')}\n\n{body}".encode()
        else:  # only its owner follows this import
            self.plan.files[channel.path] = body.encode()
            self._imports[inside(self.project, owner.entry_files[0])] = f"@./{owner.private_file}\n"
