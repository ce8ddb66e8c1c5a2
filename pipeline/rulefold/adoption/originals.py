"""Find a project's hand-written agent files, and read each with the scope that its author meant."""

import posixpath
from dataclasses import dataclass, field

from rulefold.adoption.scope import meant_scope, with_lower_case_keys
from rulefold.agents.generated_mark import generated_from, generated_mark
from rulefold.base.diagnostics import Position, Report
from rulefold.base.globs import subtree
from rulefold.files.marked_blocks import find_block
from rulefold.files.project_files import ProjectFiles
from rulefold.files.sources import is_markdown
from rulefold.markdown.conflicts import refuse_conflicts
from rulefold.markdown.frontmatter import split_frontmatter
from rulefold.markdown.mentions import mentioned_files
from rulefold.model import layout
from rulefold.model.agent import RuleFormat
from rulefold.model.agents import AGENTS

_PERSONAL_FILES = {agent.personal_file for agent in AGENTS.values() if agent.personal_file}
_RULE_FORMATS = [agent.rule_format for agent in AGENTS.values() if agent.rule_format]
_MOST_HOPS = max(agent.import_hops for agent in AGENTS.values())
_PLAIN_TEXT_ENDINGS = (".txt", "rules")  # many tools name their file `.<tool>rules`


@dataclass(frozen=True)
class Original:
    """One file that an agent reads its instructions from."""

    path: str
    at: Position
    """Where the body starts."""
    body: str
    is_always_on: bool = False
    paths: tuple[str, ...] = ()
    description: str = ""
    is_entry: bool = False
    """An entry file holds many topics; a native rule file is one."""
    generated_from: str = ""
    """For a file that `sync` wrote: the rule or the skill that it came from."""


def find_originals(project: ProjectFiles, report: Report) -> list[Original]:
    """The entry files with what they import, then the native rules, then both kinds in subfolders.

    This order becomes that of the rules.
    """
    collector = _OriginalsCollector(project, report)
    for path in _entry_files():
        if path not in _PERSONAL_FILES:
            collector.add_entry(path)
        elif project.read(path):
            report.note("not-imported", project.at(path), "this file is personal, and was left out")

    for folder, rule_format in _rule_folders().items():
        collector.add_rules(folder, rule_format)

    for path in project.nested:
        folder = posixpath.dirname(path)
        if nested_format := _nested_rule_format(path):
            collector.add_rules(path, nested_format, subfolder=path.removesuffix(f"/{nested_format.folder}"))
        elif project.read(f"{folder}/{layout.ROUTER}") is None:  # beside a router, it is a skill's handbook
            collector.add_entry(path, globs=(subtree(folder),))
    return list(collector.found.values())


def _entry_files() -> list[str]:
    usual = [path for agent in AGENTS.values() for path in agent.entry_files]
    overriding = [agent.override_file for agent in AGENTS.values() if agent.override_file]
    return list(dict.fromkeys([*usual, *overriding]))


def _rule_folders() -> dict[str, RuleFormat]:
    """The folders of native rules in the root. The formats that have a legacy folder come last, and then those."""
    with_one_folder = [rule_format for rule_format in _RULE_FORMATS if not rule_format.legacy_folder]
    with_legacy = [rule_format for rule_format in _RULE_FORMATS if rule_format.legacy_folder]
    folders = {rule_format.folder: rule_format for rule_format in (*with_one_folder, *with_legacy)}
    return folders | {rule_format.legacy_folder: rule_format for rule_format in with_legacy}


def _nested_rule_format(path: str) -> RuleFormat | None:
    """The format of the rules in a folder below the root. None when the path is no such folder."""
    for rule_format in _RULE_FORMATS:
        if rule_format.may_be_nested and path.endswith(f"/{rule_format.folder}"):
            return rule_format
    return None


@dataclass(frozen=True)
class _OriginalsCollector:
    """Reads originals, and the documents that they import, each once."""

    project: ProjectFiles
    report: Report
    found: dict[str, Original] = field(default_factory=dict)
    """By real path, so that a file and a symlink to it are one."""

    def add_entry(self, path: str, globs: tuple[str, ...] = (), hops: int = 0) -> None:
        """Add an entry file, or a document that is `hops` imports away from one. Without globs it is always on."""
        real = self.project.real(path)
        if real is None or real in self.found:
            return
        data = self.project.read(path)
        if data is None:
            return
        with self.report.collecting():
            refuse_conflicts(self.project.text(path) or "", self.project.at(path), self.report)
            users_part = find_block(data, self.project.at(path)).without_block()
            text = self.project.with_pending({real: users_part}).text(path) or ""
            fields, body, at = split_frontmatter(text, self.project.at(path))
            self.found[real] = Original(path, at, body)  # holds its place before its imports, and ends a cycle
            self.found[real] = Original(
                path,
                at,
                body=self._follow_imports(path, at, body, globs, hops),
                is_always_on=not globs,
                paths=globs,
                description=fields.text("description"),
                is_entry=True,
            )

    def add_rules(self, folder: str, rule_format: RuleFormat, subfolder: str = "") -> None:
        """Add the native rules in a folder. With a `subfolder`, they apply only to the files below that."""
        for path in self.project.files_under(folder):
            if not is_markdown(path):
                continue
            real = self.project.real(path)
            if real is None:
                self.report.warning("not-imported", self.project.at(path), "this links to a file outside the project")
            elif real not in self.found:
                with self.report.collecting():
                    self.found[real] = self._read_rule(path, rule_format, subfolder)

    def _read_rule(self, path: str, rule_format: RuleFormat, subfolder: str) -> Original:
        text = self.project.text(path) or ""
        refuse_conflicts(text, self.project.at(path), self.report)
        written, body, at = split_frontmatter(text, self.project.at(path))
        fields = with_lower_case_keys(written)
        scope = meant_scope(fields, rule_format, subfolder)
        source = generated_from(body)
        if rule_format.reads_imports:
            globs_of_imports = () if scope.is_always_on else scope.globs
            body = self._follow_imports(path, at, body, globs_of_imports, hops=0)
        if source:
            body = body.replace(generated_mark(source), "")
        return Original(
            path,
            at,
            body,
            is_always_on=scope.is_always_on,
            paths=scope.globs,
            description=fields.text("description"),
            generated_from=source,
        )

    def _follow_imports(self, path: str, at: Position, body: str, globs: tuple[str, ...], hops: int) -> str:
        """Add the documents that a body imports with `@file`, and return it without the lines that do only that."""
        lines = body.split("\n")
        for mention, file in mentioned_files(body, path):
            where = Position(at.file, at.line + mention.line)
            is_document = is_markdown(file) or file.endswith(_PLAIN_TEXT_ENDINGS)
            if not is_document:
                if self.project.read(file) is not None:  # or else it is no file at all, as in `@team`
                    self._warn_of_import(mention.name, where, "is not a document")
            elif hops >= _MOST_HOPS or self.project.read(file) is None:
                self._warn_of_import(mention.name, where, "is missing, too deep or outside the project")
            else:
                self.add_entry(file, globs, hops + 1)
                if lines[mention.line].strip(" -*") == f"@{mention.name}":
                    lines[mention.line] = ""
        return "\n".join(lines)

    def _warn_of_import(self, name: str, at: Position, problem: str) -> None:
        self.report.warning("not-imported", at, f"`@{name}` {problem}; only its name was kept")
