"""A skill's folder: which files are rules, and what stands beside them."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace

from rulefold.base import limits
from rulefold.base.diagnostics import Diagnostic, Position, Report, failure
from rulefold.base.memo import remembered
from rulefold.base.progress import counted
from rulefold.base.settings import Examples
from rulefold.base.text import decode, slug
from rulefold.compiler.parse.delivery import parse_delivery
from rulefold.compiler.parse.metadata import companions_of, is_valid_header, parse_metadata, passed_on
from rulefold.compiler.parse.rule import parse_rule
from rulefold.compiler.parse.sections import parse_sections
from rulefold.compiler.split.handbook import split_handbook
from rulefold.files.sources import HANDBOOK_NAMES, RULE_FOLDERS, SkillFolder, is_markdown
from rulefold.markdown.blocks import parse_document
from rulefold.markdown.frontmatter import split_frontmatter
from rulefold.model.delivery import Delivery
from rulefold.model.document import Document
from rulefold.model.fields import Fields
from rulefold.model.rule import Rule
from rulefold.model.skill import Section, Skill

_NOT_RULES = re.compile(r"(?i)(?:readme|changelog|license|skill|agents|claude|gemini|rules_index|handbook)\.\w+")
_REVIEWER_PROMPT = re.compile(r"(?i)review(?:er)?[-_]prompt")
_RULE_HEADER = re.compile(rb"(?i)\A\W*---\s(?:.*\n){0,20}?(?:title|impact|appliesWhen):")


def parse_skills(folders: Sequence[SkillFolder], examples: Examples, report: Report) -> tuple[Skill, ...]:
    skills: dict[str, Skill] = {}
    for folder in folders:
        with report.collecting():
            if not (skill := parse_skill(folder, examples, report)):
                report.note("not-a-skill", folder.at(""), "no rules, handbook or SKILL.md here; left out")
            elif skills.setdefault(skill.name, skill) is not skill:
                report.error("duplicate-id", folder.at(""), f"two folders give the skill name `{skill.name}`")
    if not skills and not report.failed:
        hint = "Put rule files under rules/, or name the one handbook HANDBOOK.md."
        report.error("no-sources", folders[0].at(""), "no skill was found", hint)
    return tuple(skills[name] for name in sorted(skills))


def parse_skill(folder: SkillFolder, examples: Examples, report: Report) -> Skill | None:
    name = _skill_name(folder, report)
    texts = _Texts(folder)
    metadata = Fields(folder.at("metadata.json"))
    rule_paths = _rule_paths(folder, report)
    if not rule_paths and (handbook := _handbook_path(folder)):
        split = split_handbook(*texts.read(handbook), examples, files=folder.files)
        report.extend(split.diagnostics)
        texts.made, rule_paths = split.files, split.rule_paths
        metadata = Fields(folder.at(handbook), split.metadata)
    router_path = folder.find("SKILL.md")
    if not rule_paths and not router_path:
        return None

    if metadata_path := folder.find("metadata.json"):
        texts.used.add(metadata_path)
        written = parse_metadata(folder.files[metadata_path], folder.at(metadata_path), report)
        metadata = replace(written, values={**metadata.values, **written.values})
    header, guide = Fields(metadata.at), None
    if router_path:
        header, body, at = split_frontmatter(*texts.read(router_path))
        guide = parse_document(body, router_path, at) if body.strip() else None

    listing = texts.companion("_sections.md")
    sections = tuple(parse_sections(listing, report)) if listing else ()
    delivery = parse_delivery(metadata)
    context = repr((folder.location, sections, examples, delivery))
    rules: list[Rule] = []
    for path in counted(rule_paths, f"reading {name}", at_least=500):
        key = (context, path, texts.made.get(path) or folder.files[path])
        rule, found = remembered(key, _parsed, name, texts, path, sections, examples, delivery)
        texts.used.update([path] * (path not in texts.made))
        rules += filter(None, [rule])
        report.extend(found)
    sections, rules = _in_order(sections, rules)

    title = metadata.text("title") or name
    return Skill(
        name=name,
        location=folder.location,
        title=title,
        description=_description(header, metadata, title, sections),
        scope=metadata.text("scope"),
        delivery=delivery,
        companions=companions_of(metadata),
        metadata=metadata,
        header=passed_on(header),
        has_valid_header=not rule_paths and is_valid_header(texts.read(router_path or "")[0], name),
        sections=sections,
        rules=tuple(rules),
        guide=guide,
        introduction=texts.companion("_introduction.md"),
        closing=texts.companion("_closing.md"),
        files=folder.files,
        inputs=frozenset(texts.used),
    )


class _Texts:
    """A skill's text files: those on disk, or those that splitting its handbook made."""

    def __init__(self, folder: SkillFolder) -> None:
        self.folder = folder
        self.made: dict[str, tuple[str, Position]] = {}
        self.used: set[str] = set()

    def read(self, path: str) -> tuple[str, Position]:
        if path in self.made:
            return self.made[path]
        self.used.add(path)
        at = self.folder.at(path)
        return decode(self.folder.files[path], at.file), at

    def companion(self, name: str) -> Document | None:
        """A file that goes with the rules, in their folder or above it."""
        for path in (*(f"{folder}/{name}" for folder in RULE_FOLDERS), name):
            if found := path if path in self.made else self.folder.find(path):
                text, at = self.read(found)
                return parse_document(text, found, at)
        return None


def _parsed(
    skill: str, texts: _Texts, path: str, sections: Sequence[Section], examples: Examples, defaults: Delivery
) -> tuple[Rule | None, tuple[Diagnostic, ...]]:
    rule, report = None, Report()
    with report.collecting():
        text, at = texts.read(path)
        rule = parse_rule(skill, text, path, at, sections, examples, report, defaults)
    return rule, report.diagnostics


def _skill_name(folder: SkillFolder, report: Report) -> str:
    name = slug(folder.name, len(folder.name) + 1)
    if not 0 < len(name) <= limits.SKILL_NAME_CHARS:
        message = f"a skill's name needs 1 to {limits.SKILL_NAME_CHARS} letters, digits and hyphens"
        raise failure("bad-name", folder.at(""), message, "Rename the folder.")
    if name != folder.name:
        report.note("renamed-skill", folder.at(""), f"built as `{name}`, since agents accept no other form of name")
    return name


def _rule_paths(folder: SkillFolder, report: Report) -> list[str]:
    candidates = [
        path
        for path in folder.files
        if is_markdown(path) and path.partition("/")[0].lower() in RULE_FOLDERS and "/_" not in path
    ]
    has_rules_folder = any(path.lower().startswith("rules/") for path in candidates)
    paths = []
    for path in candidates:
        name = posixpath.basename(path)
        # Beside rules/, a references/ folder is usually background reading.
        is_doubtful = _REVIEWER_PROMPT.search(name) or (has_rules_folder and not path.lower().startswith("rules/"))
        if (_NOT_RULES.fullmatch(name) or is_doubtful) and not _RULE_HEADER.match(folder.files[path]):
            hint = "Give it frontmatter with a `title` to make it one, or start its name with `_`."
            report.note("not-a-rule", folder.at(path), "not taken as a rule", hint)
        else:
            paths.append(path)
    return remembered(tuple(paths), _in_natural_order, paths)


def _in_natural_order(paths: Sequence[str]) -> list[str]:
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(9), path))


def _handbook_path(folder: SkillFolder) -> str | None:
    if named := next(filter(None, map(folder.find, HANDBOOK_NAMES)), None):
        return named
    pages = [path for path in folder.files if is_markdown(path) and "/" not in path and not path.startswith("_")]
    own = [path for path in pages if not _NOT_RULES.fullmatch(path)]
    only = own or ([] if folder.find("SKILL.md") else pages)
    return only[0] if len(only) == 1 else None


def _in_order(listed: Sequence[Section], rules: list[Rule]) -> tuple[tuple[Section, ...], list[Rule]]:
    """The sections that hold rules, those in `_sections.md` first, and the rules sorted by them."""
    used = dict.fromkeys(rule.section for rule in rules)
    sections = {section.title: section for section in listed if section.title in used}
    for title in sorted(used, key=lambda title: not title):
        sections.setdefault(title, Section(title))
    rank = {title: index for index, title in enumerate(sections)}
    return tuple(sections.values()), sorted(rules, key=lambda rule: rank[rule.section])


def _description(header: Fields, metadata: Fields, title: str, sections: Sequence[Section]) -> str:
    for fields in (header, metadata):
        if description := fields.text("description"):
            if len(description) > limits.DESCRIPTION_CHARS:
                message = (
                    f"the description has {len(description):,} characters; agents accept {limits.DESCRIPTION_CHARS:,}"
                )
                raise failure("long-description", fields.position("description"), message)
            return description
    topics = ", ".join(section.title for section in sections[:6] if 0 < len(section.title) <= 60)
    return f"Coding rules: {title[:200]}{f' ({topics})' if topics else ''}. Use when writing or reviewing such code."
