"""Read a skill's folder: its rules, and all that stands around them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from types import MappingProxyType

from rulefold.base import limits
from rulefold.base.diagnostics import Report, RulefoldError, failure
from rulefold.base.settings import Examples
from rulefold.base.text import slug
from rulefold.compiler.parse.delivery import THROUGH_THE_SKILL, parse_delivery, warn_of_unusable_commands
from rulefold.compiler.parse.kind import Way, choose_way
from rulefold.compiler.parse.metadata import companions_of, description_of, made_up_description, parse_metadata
from rulefold.compiler.parse.naming import given_name
from rulefold.compiler.parse.overrides import Override, SkillOverrides
from rulefold.compiler.parse.own_page import REWRITTEN_KEYS, OwnPage, read_copied_page, read_own_page
from rulefold.compiler.parse.paths import warn_of_doubtful_paths
from rulefold.compiler.parse.rule_reader import RuleReader
from rulefold.compiler.parse.sections import in_section_order, parse_sections
from rulefold.compiler.parse.texts import SkillTexts
from rulefold.files.sources import SkillFolder
from rulefold.model import layout
from rulefold.model.delivery import Delivery
from rulefold.model.fields import Fields
from rulefold.model.keys import SKILL_SPELLINGS
from rulefold.model.skill import Skill


def parse_skills(
    folders: Sequence[SkillFolder],
    examples: Examples,
    report: Report,
    overrides: Mapping[str, SkillOverrides] = MappingProxyType({}),
    usual: Delivery = THROUGH_THE_SKILL,
) -> tuple[Skill, ...]:
    """The skills in these folders, by name. A folder that fails is reported, and the others are still read.

    `usual` is the contract where nothing else is said. Its agents are all that a rule may name.
    """
    # Somebody else's rulebook has no say in how the team's own skills are taken.
    named_by_all = {name for folder in folders for name in companions_named_in(folder)}
    named_by_own = {name for folder in folders if not folder.upstream for name in companions_named_in(folder)}
    skills: dict[str, Skill] = {}
    for folder in folders:
        report.extend(folder.remarks)
        with report.collecting():
            name = _skill_name(folder, report)
            own_overrides = overrides.get(name, SkillOverrides())
            is_a_companion = name in (named_by_all if folder.upstream else named_by_own)
            way = choose_way(folder, own_overrides.whole, is_a_companion, report)
            if way.compiles:
                skill = _parse_rulebook(folder, name, way, own_overrides, examples, usual, report)
            elif folder.find(layout.ROUTER):
                skill = _parse_copied_skill(folder, name, way.why, own_overrides.whole, usual, report)
            else:
                skill = None

            if not skill:
                report.note("not-a-skill", folder.at(""), "no rules, handbook or SKILL.md here; left out")
            elif name in skills:
                message = f"two folders give the skill name `{name}`: this one, and {skills[name].location}"
                hint = f"Rename your own, or run `rulefold remove {name}`." if folder.upstream else ""
                report.error("duplicate-id", folder.at(""), message, hint)
            else:
                skills[name] = skill
    if folders and not skills and not report.failed:
        hint = "Put rule files under rules/, or name the one handbook HANDBOOK.md."
        report.error("no-sources", folders[0].at(""), "no skill was found", hint)
    return tuple(skills[name] for name in sorted(skills))


def companions_named_in(folder: SkillFolder) -> list[str]:
    """The skills that a folder's `metadata.json` names as companions. A faulty file names none."""
    path = folder.find(layout.METADATA)
    with suppress(RulefoldError):
        if path:
            metadata = parse_metadata(folder.files[path], folder.at(path), Report())
            return [companion.skill for companion in companions_of(metadata)]
    return []


def _parse_rulebook(
    folder: SkillFolder,
    name: str,
    way: Way,
    overrides: SkillOverrides,
    examples: Examples,
    usual: Delivery,
    report: Report,
) -> Skill | None:
    texts = SkillTexts(folder)
    metadata = Fields(folder.at(layout.METADATA))
    rule_paths = way.rule_paths
    if way.handbook_path:
        # Most rulebooks are folders of rules, and need not load these.
        from rulefold.compiler.split.handbook import split_handbook
        from rulefold.compiler.split.other_formats import format_of_text

        text, at = texts.read(way.handbook_path, SKILL_SPELLINGS, report)
        if other := format_of_text(text):
            report.warning("not-markdown", at, other.problem, other.way_to_convert(at.file))
        split = split_handbook(text, at, examples, files=folder.files)
        report.extend(split.diagnostics)
        texts.made = split.files
        rule_paths = split.rule_paths
        metadata = Fields(at, split.metadata)
    has_own_page = folder.find(layout.ROUTER) is not None
    if not rule_paths:
        why = f"{way.handbook_path} holds no rules"
        return _parse_copied_skill(folder, name, why, overrides.whole, usual, report) if has_own_page else None

    metadata = _with_metadata_file(metadata, texts, report)
    if overrides.whole:
        metadata = overrides.whole.laid_over(metadata)
    own_page = read_own_page(texts, overrides.whole, report)
    listing = texts.beside_the_rules("_sections.md", report)
    listed_sections = tuple(parse_sections(listing, report)) if listing else ()
    delivery = parse_delivery(metadata, usual)
    warn_of_doubtful_paths(metadata, report)
    warn_of_unusable_commands(metadata, report)

    reader = RuleReader(name, texts, listed_sections, examples, delivery, overrides)
    parsed, disabled = reader.read_all(rule_paths, report)
    sections, rules = in_section_order(listed_sections, parsed)

    title = metadata.text("title") or name
    introduction = texts.beside_the_rules("_introduction.md", report)
    closing = texts.beside_the_rules("_closing.md", report)
    return replace(
        _skill_without_rules(folder, name, way.why, own_page, metadata, usual),
        description=description_of(own_page.header, metadata, title, sections),
        sections=sections,
        rules=rules,
        introduction=introduction,
        closing=closing,
        inputs=frozenset(texts.used),
        withdrawn=disabled,
    )


def _parse_copied_skill(
    folder: SkillFolder, name: str, why: str, override: Override | None, usual: Delivery, report: Report
) -> Skill:
    texts = SkillTexts(folder)
    metadata = Fields(folder.at(layout.METADATA))
    if not folder.upstream:  # in somebody else's skill, a file of that name may be for any tool
        metadata = _with_metadata_file(metadata, texts, report)
    if override:
        metadata = override.laid_over(metadata)
    return _skill_without_rules(folder, name, why, read_copied_page(texts, name, override, report), metadata, usual)


def _skill_without_rules(
    folder: SkillFolder, name: str, why: str, own_page: OwnPage, metadata: Fields, usual: Delivery
) -> Skill:
    """All that a copied skill has, and that a rulebook has too."""
    title = metadata.text("title") or name
    return Skill(
        name=name,
        location=folder.location,
        title=title,
        description=own_page.header.text("description") or metadata.text("description") or made_up_description(title),
        scope=metadata.text("scope"),
        delivery=parse_delivery(metadata, usual),
        companions=companions_of(metadata),
        metadata=metadata,
        why=why,
        has_own_page=folder.find(layout.ROUTER) is not None,
        header={key: value for key, value in own_page.header.values.items() if key not in REWRITTEN_KEYS},
        header_yaml=own_page.header_yaml,
        needs_mending=own_page.needs_mending,
        sections=(),
        rules=(),
        guide=own_page.guide,
        introduction=None,
        closing=None,
        files=folder.files,
        executable=folder.executable,
        upstream=folder.upstream,
        inputs=frozenset(),
        withdrawn={},
        package=folder.package,
        namesake=folder.namesake,
    )


def _skill_name(folder: SkillFolder, report: Report) -> str:
    name = slug(
        given_name(folder), max_chars=limits.SKILL_NAME_CHARS + len(folder.name)
    )  # too long is refused, not cut
    if not 0 < len(name) <= limits.SKILL_NAME_CHARS:
        message = f"a skill's name needs 1 to {limits.SKILL_NAME_CHARS} letters, digits and hyphens"
        raise failure("bad-name", folder.at(""), message, "Rename the folder.")
    if name != folder.name:
        report.note("renamed-skill", folder.at(""), f"built as `{name}`, since agents accept no other form of name")
    return name


def _with_metadata_file(from_handbook: Fields, texts: SkillTexts, report: Report) -> Fields:
    """The skill's metadata. Its `metadata.json` overrides the frontmatter of its handbook, key by key."""
    folder = texts.folder
    path = folder.find(layout.METADATA)
    if not path:
        return from_handbook
    texts.used.add(path)
    written = parse_metadata(folder.files[path], folder.at(path), report)
    return replace(written, values={**from_handbook.values, **written.values})
