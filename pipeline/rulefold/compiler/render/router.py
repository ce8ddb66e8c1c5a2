"""A skill's SKILL.md, which is the first thing that an agent reads of it."""

from collections.abc import Mapping

from rulefold.base.memo import remembered
from rulefold.compiler.render.inert import inert_markdown, inert_yaml, quoted_yaml
from rulefold.compiler.render.instructions import AuthorsPart
from rulefold.markdown.embedding import whole
from rulefold.markdown.frontmatter import dump_fields
from rulefold.markdown.templates import render
from rulefold.model import layout
from rulefold.model.skill import Skill


def render_router(skill: Skill, handbook_name: str, instructions: AuthorsPart) -> str:
    """For a skill with rules: its author's instructions, and the steps by which an agent selects rules."""
    folders = {rule.body.path.partition("/")[0] for rule in skill.rules} - {layout.RULES}
    moved_folders = [folder for folder in sorted(folders) if f"{folder}/" in instructions.text]
    values = {
        "name": skill.name,
        "is_personal": skill.is_personal,
        "has_a_guide": bool(skill.guide),
        "header": _header(skill),
        "instructions": instructions,
        "moved_folders": moved_folders,
        "handbook": handbook_name,
    }
    return remembered(str, values, _router_page, values)  # so most builds need not load Jinja


def _router_page(values: Mapping[str, object]) -> str:
    return inert_markdown(render(__package__, "router", **values))


def with_valid_header(skill: Skill) -> str:
    """For a skill without rules: its author's text, under frontmatter that agents accept."""
    body = whole(skill.guide.lines) if skill.guide else ""
    return f"{_header(skill)}\n\n{body}\n"


def _header(skill: Skill) -> str:
    """The frontmatter. The description is on one line, which some agents need."""
    name = dump_fields({"name": skill.name})
    return f"---\n{name}description: {quoted_yaml(skill.description)}\n{inert_yaml(skill.header_yaml)}---"
