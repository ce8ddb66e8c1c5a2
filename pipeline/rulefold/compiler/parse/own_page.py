"""A `SKILL.md` that its author wrote."""

from typing import NamedTuple

import yaml
from msgspec.structs import replace

from rulefold.base import limits
from rulefold.base.diagnostics import Position, Report, RulefoldError
from rulefold.compiler.parse.overrides import Override
from rulefold.compiler.parse.texts import SkillTexts
from rulefold.markdown.blocks import parse_page
from rulefold.markdown.frontmatter import dump_fields, other_fields_as_yaml, split_frontmatter
from rulefold.markdown.spaces import has_odd_space
from rulefold.model import layout
from rulefold.model.document import Document
from rulefold.model.fields import Fields

REWRITTEN_KEYS = ("name", "description")
"""The keys that a generated `SKILL.md` writes anew. It keeps all others."""

_KEYS_OF_THE_SPECIFICATION = (*REWRITTEN_KEYS, "license", "compatibility", "allowed-tools")
_BOM = b"\xef\xbb\xbf"


class OwnPage(NamedTuple):
    """The parts of the page. All are empty for a skill that has none."""

    header: Fields
    header_yaml: str = ""
    guide: Document | None = None
    needs_mending: bool = False


def read_own_page(texts: SkillTexts, override: Override | None, report: Report) -> OwnPage:
    """The page of a rulebook. `override` is that of the whole skill."""
    path = texts.folder.find(layout.ROUTER)
    if not path:
        return _parts("", texts.folder.at(layout.ROUTER), layout.ROUTER, override)
    text, at = texts.read(path, _KEYS_OF_THE_SPECIFICATION, report)
    return _parts(text, at, path, override)


def read_copied_page(texts: SkillTexts, skill: str, override: Override | None, report: Report) -> OwnPage:
    """The page of a skill that is only copied. Agents are its readers, so none of its faults stops a build."""
    folder = texts.folder
    path = folder.find(layout.ROUTER) or layout.ROUTER
    is_overridden = bool(override and override.header)
    try:
        text, at = texts.read(path, _KEYS_OF_THE_SPECIFICATION, report, is_copied=True)
        flaw = "it starts with a byte order mark" if folder.files[path].startswith(_BOM) else header_flaw(text, skill)
        is_accepted = not flaw
        if is_overridden or not (is_accepted or folder.upstream):
            page = _parts(text, at, path, override)._replace(needs_mending=True)
        else:
            page = OwnPage(split_frontmatter(text, at)[0])
        description = page.header.text("description")
    except RulefoldError as error:
        if is_overridden:
            raise  # or the override would lapse
        report.extend(replace(fault, severity="warning") for fault in error.diagnostics)
        return OwnPage(Fields(folder.at(path)))

    if not is_accepted and page.needs_mending:
        report.note("mended-header", at, "agents would drop this skill, so its frontmatter is written anew")
    elif not is_accepted:
        report.warning("rejected-header", at, f"some agents drop this skill, since {flaw}")
    limit = limits.DESCRIPTION_CHARS
    if len(description) > limit:
        message = f"the description has {len(description):,} characters; some agents cut it at {limit:,}"
        report.warning("long-description", page.header.position("description"), message)
    return page


def _parts(text: str, at: Position, path: str, override: Override | None) -> OwnPage:
    written, body, body_at = split_frontmatter(text, at)
    changed = override.header if override else {}
    header_yaml = other_fields_as_yaml(text, written, left_out=(*REWRITTEN_KEYS, *changed))
    header_yaml += dump_fields({key: value for key, value in changed.items() if key not in REWRITTEN_KEYS})
    header = Fields(written.at, {**written.values, **changed}, written.lines)
    return OwnPage(header, header_yaml, parse_page(body, path, body_at) if body.strip() else None)


def header_flaw(text: str, name: str) -> str:
    """Why agents, which read strict YAML, would not accept this SKILL.md as it is. Empty if they would."""
    if not text.startswith("---\n"):
        return "it has no frontmatter at the very top"
    fields, _, below = text.removeprefix("---").partition("\n---")
    try:
        header = yaml.load(fields, yaml.BaseLoader)
    except yaml.YAMLError:
        header = None
    if not isinstance(header, dict) or has_odd_space(below[:1]):
        return "its frontmatter is not strict YAML"
    if header.get("name") != name:
        return f"its `name` is not that of its folder, `{name}`"
    return "" if header.get("description") else "it has no description"
