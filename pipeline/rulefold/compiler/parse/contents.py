"""Which files of a skill's folder are its rules, or else its handbook."""

import posixpath
import re
from collections.abc import Sequence

from rulefold.base.diagnostics import Report
from rulefold.base.memo import remembered
from rulefold.files.sources import HANDBOOK_NAMES, RULE_FOLDERS, SkillFolder, is_markdown, is_mdx, is_page
from rulefold.model import layout
from rulefold.model.agents import nested_file_names

# A repository's usual pages, those that a build generates, and the agents' own files, with any extension.
_OTHER_PAGES = ("README.md", "CHANGELOG.md", "LICENSE.md", layout.ROUTER, layout.INDEX, *HANDBOOK_NAMES)
_NOT_RULES = {posixpath.splitext(name)[0].lower() for name in (*_OTHER_PAGES, *nested_file_names())}
_REVIEWER_PROMPT = re.compile(r"(?i)review(?:er)?[-_]prompt")
# Frontmatter that has one of a rule's keys among its first lines.
_RULE_HEADER = re.compile(rb"(?i)\A\W*---\s(?:.*\n){0,20}?(?:title|impact|appliesWhen):")
_NUMBER_WIDTH = 9


def find_rule_files(folder: SkillFolder, report: Report) -> list[str]:
    """The paths of the rule files, in the order of their names and numbers."""
    candidates = _candidates(folder, report)
    has_rules_folder = any(is_under_rules(path) for path in candidates)
    paths = []
    for path in candidates:
        name = posixpath.basename(path)
        # Beside rules/, a references/ folder is usually background reading.
        is_background = has_rules_folder and not is_under_rules(path)
        is_doubtful = is_background or _has_a_reserved_name(name) or _REVIEWER_PROMPT.search(name)
        if is_doubtful and not _RULE_HEADER.match(folder.files[path]):
            hint = "Give it frontmatter with a `title` to make it one, or start its name with `_`."
            report.note("not-a-rule", folder.at(path), "not taken as a rule", hint)
        else:
            paths.append(path)
    return remembered(list[str], paths, _in_natural_order, paths)


def find_handbook(folder: SkillFolder) -> str | None:
    """The path of the one file that holds all the rules: a file named as a handbook, or the only page there is."""
    for name in HANDBOOK_NAMES:
        if path := folder.find(name):
            return path

    top_files = [path for path in folder.files if "/" not in path and not path.startswith(("_", "."))]
    pages = [path for path in top_files if is_markdown(path)]
    candidates = [path for path in pages if not _has_a_reserved_name(path)]
    if not candidates and not folder.find(layout.ROUTER):
        # Such as a README that is the whole style guide.
        candidates = pages or [path for path in top_files if is_mdx(path)]
    return candidates[0] if len(candidates) == 1 else None


def _candidates(folder: SkillFolder, report: Report) -> list[str]:
    """The pages in the rule folders. An MDX page never takes the place of what the skill has in Markdown."""
    pages = [path for path in folder.files if _may_be_a_rule(path)]
    markdown = [path for path in pages if is_markdown(path)]
    if len(markdown) == len(pages):
        return pages

    if markdown:
        takes_references = not any(is_under_rules(path) for path in pages)
    else:
        takes_references = not folder.find(layout.ROUTER) and not find_handbook(folder)
    markdown_stems = {posixpath.splitext(path)[0] for path in markdown}
    candidates = list(markdown)
    for path in filter(is_mdx, pages):
        if posixpath.splitext(path)[0] in markdown_stems:
            report.note("not-a-rule", folder.at(path), "not taken as a rule, since a Markdown file has its name")
        elif takes_references or is_under_rules(path):
            candidates.append(path)
        else:
            report.note("not-a-rule", folder.at(path), "not taken as a rule", "Move it to rules/ to make it one.")
    return candidates


def _may_be_a_rule(path: str) -> bool:
    top_folder, _, _ = path.partition("/")
    return is_page(path) and top_folder.lower() in RULE_FOLDERS and "/_" not in path and "/." not in path


def is_under_rules(path: str) -> bool:
    return path.lower().startswith("rules/")


def _has_a_reserved_name(name: str) -> bool:
    stem, _, _extension = name.rpartition(".")
    return stem.lower() in _NOT_RULES


def _in_natural_order(paths: Sequence[str]) -> list[str]:
    """Sorted so that `9-a.md` comes before `10-a.md`."""
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(_NUMBER_WIDTH), path))
