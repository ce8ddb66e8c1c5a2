"""Find a project's hand-written agent files, and read each with the scope that its author meant."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass

from rulefold.agents.generated_mark import generated_from, generated_mark
from rulefold.base.diagnostics import Position, Report
from rulefold.base.globs import rooted, subtree
from rulefold.compiler.parse import delivery
from rulefold.files.marked_blocks import find_block
from rulefold.files.project_files import ProjectFiles
from rulefold.files.sources import is_markdown
from rulefold.markdown.frontmatter import split_frontmatter
from rulefold.markdown.mentions import mentioned_files
from rulefold.model.agent import RuleFormat
from rulefold.model.agents import AGENTS
from rulefold.model.fields import Fields

_PERSONAL = {agent.personal_file for agent in AGENTS.values()}
_ENTRY_FILES = (
    *dict.fromkeys(path for agent in AGENTS.values() for path in agent.entry_files),
    *filter(None, (agent.override_file for agent in AGENTS.values())),
)
_FORMATS = [agent.rule_format for agent in AGENTS.values() if agent.rule_format]
_RULE_FOLDERS = {form.folder: form for form in _FORMATS} | {
    form.legacy_folder: form for form in _FORMATS if form.legacy_folder
}


@dataclass(frozen=True)
class Original:
    path: str
    at: Position
    body: str
    is_always_on: bool = False
    paths: tuple[str, ...] = ()
    description: str = ""
    is_entry: bool = False
    """An entry file holds many topics; a native rule file is one."""
    generated_from: str = ""


class Finder:
    def __init__(self, project: ProjectFiles, report: Report) -> None:
        self.project, self.report = project, report
        self.found: dict[str, Original] = {}
        """By real path, so that a linked file is read once."""
        for path in _ENTRY_FILES:
            if path not in _PERSONAL:
                self._add_entry(path, (), hops=0)
            elif project.read(path):
                report.note("not-imported", project.at(path), "this file is personal, and was left out")
        for folder, name in _RULE_FOLDERS.items():
            self._add_rules(folder, name, "")
        for path in project.nested:
            if form := next((form for form in _FORMATS if path.endswith(f"/{form.folder}")), None):
                self._add_rules(path, form, path.removesuffix(f"/{form.folder}"))
            elif project.read(f"{posixpath.dirname(path)}/SKILL.md") is None:  # beside one, it is a skill's handbook
                self._add_entry(path, (subtree(posixpath.dirname(path)),), hops=0)

    def _add_entry(self, path: str, paths: tuple[str, ...], hops: int) -> None:
        if (real := self.project.real(path) or path) in self.found or (data := self.project.read(path)) is None:
            return
        with self.report.collecting():
            parts = find_block(data, self.project.at(path))
            text = self.project.with_pending({real: parts.without_block()}).text(path) or ""
            fields, body, at = split_frontmatter(text, self.project.at(path))
            self.found[real] = Original(path, at, body)  # holds its place, and ends a cycle
            body = self._with_imports_taken(path, at, body, paths, hops)
            description = fields.text("description")
            self.found[real] = Original(path, at, body, not paths, paths, description, is_entry=True)

    def _with_imports_taken(self, path: str, at: Position, body: str, paths: tuple[str, ...], hops: int) -> str:
        """An imported file becomes rules of its own, so a line that only imports it goes."""
        lines = body.split("\n")
        for mention, file in list(mentioned_files(body, path)):
            where = Position(at.file, at.line + mention.line)
            is_text = is_markdown(file) or file.endswith((".txt", "rules"))
            if (
                is_text
                and hops < max(agent.import_hops for agent in AGENTS.values())
                and self.project.read(file) is not None
            ):
                self._add_entry(file, paths, hops + 1)
                if lines[mention.line].strip(" -*") == f"@{mention.name}":
                    lines[mention.line] = ""
            elif is_text or self.project.read(file) is not None:
                problem = "is missing, too deep or outside the project" if is_text else "is not a document"
                self.report.warning("not-imported", where, f"`@{mention.name}` {problem}; only its name was kept")
        return "\n".join(lines)

    def _add_rules(self, folder: str, form: RuleFormat, below: str) -> None:
        for path in filter(is_markdown, self.project.files_under(folder)):
            with self.report.collecting():
                if (real := self.project.real(path)) is None:
                    self.report.warning(
                        "not-imported", self.project.at(path), "this links to a file outside the project"
                    )
                elif real not in self.found:
                    self.found[real] = self._rule(path, form, below)

    def _rule(self, path: str, form: RuleFormat, below: str) -> Original:
        fields, body, at = split_frontmatter(self.project.text(path) or "", self.project.at(path))
        lowered = Fields(fields.at, {key.lower(): value for key, value in fields.values.items()}, fields.lines)
        globs = tuple(glob for key in ("paths", "globs", "applyto") for glob in lowered.texts(key))
        delivery.parse_delivery(Fields(fields.at, {"paths": list(globs)}))  # a bad glob is reported at its own file
        trigger = lowered.text("trigger").lower()
        is_always_on = (
            lowered.flag("alwaysapply") or trigger == "always_on" or (form.is_always_on_without_globs and not globs)
        )
        if trigger in ("manual", "model_decision") or any("__never__" in glob for glob in globs):
            globs = ()
        if below:
            globs, is_always_on = tuple(_below(below, () if is_always_on else globs, is_always_on)), False
        mark = generated_from(body)
        if form.reads_imports:
            body = self._with_imports_taken(path, at, body, () if is_always_on else globs, 0)
        body = body.replace(generated_mark(mark), "") if mark else body
        description = lowered.text("description")
        return Original(path, at, body, is_always_on, globs, description, generated_from=mark)


def _below(folder: str, globs: tuple[str, ...], is_whole: bool) -> Iterator[str]:
    prefix = subtree(folder).removesuffix("**/*")
    yield from [subtree(folder)] * is_whole
    for one in (one for glob in globs for one in rooted(glob)):
        yield f"!{prefix}{one[1:]}" if one.startswith("!") else prefix + one
