"""Write new rules as the files of a skill."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from rulefold.adoption.importer.copies import NewRule
from rulefold.adoption.importer.links import with_links_between_rules
from rulefold.compiler.split.ids import Ids, rule_file_name
from rulefold.markdown.frontmatter import with_frontmatter
from rulefold.model.layout import RULES, rule_id_of

_ORDER_NUMBER = re.compile(r"/(\d{1,3})-[^/]*$")


def name_files(rules: Sequence[NewRule], earlier: Mapping[NewRule, str], taken: Collection[str]) -> dict[NewRule, str]:
    """Each rule's path in the skill. One that was imported `earlier` keeps its path, and so its id.

    The others are numbered after the rule files that are `taken`.
    """
    ids = Ids()
    for rule_id in sorted({rule_id_of(path) for path in taken}):
        ids.take(rule_id, is_exact=True)
    numbers = [int(found[1]) for path in taken if (found := _ORDER_NUMBER.search(path))]
    last_number = max([len(taken), *numbers])

    paths = dict(earlier)
    newcomers = [rule for rule in rules if rule not in earlier]
    for number, rule in enumerate(newcomers, last_number + 1):
        paths[rule] = f"{RULES}/{rule_file_name(ids.take(rule.piece.name), number, last_number + len(newcomers))}"
    return {rule: paths[rule] for rule in rules}


def rule_files(paths: Mapping[NewRule, str], on_demand: bool) -> dict[str, bytes]:
    """The content of each rule's file, by its path."""
    fields = {rule: _fields(rule, on_demand) for rule in paths}
    _tell_index_lines_apart(fields)

    names = {rule: path.rpartition("/")[2] for rule, path in paths.items()}
    anchors: dict[str, dict[str, tuple[str, bool]]] = defaultdict(dict)  # for each original
    for rule, name in names.items():
        for original_path in rule.original_paths:
            for anchor, is_title in rule.piece.anchors:
                anchors[original_path].setdefault(anchor, (name, is_title))

    files = {}
    for rule, path in paths.items():
        original = rule.originals[0]
        body = with_links_between_rules(rule.piece.body, original.at, names[rule], anchors[original.path])
        files[path] = with_frontmatter(fields[rule], f"{body}\n").encode()
    return files


def _fields(rule: NewRule, on_demand: bool) -> dict[str, Any]:
    """A rule's frontmatter. Copies with different scopes get the widest."""
    originals = rule.originals
    is_always_on = any(original.is_always_on for original in originals)
    paths = list(dict.fromkeys(glob for original in originals for glob in original.paths))
    descriptions = list(dict.fromkeys(original.description for original in originals if original.description))
    goes_to_the_index = on_demand and is_always_on and not rule.piece.is_general

    values: dict[str, Any] = {}
    if rule.piece.title:
        values["title"] = rule.piece.title
    if goes_to_the_index and rule.piece.section:
        values["section"] = rule.piece.section
    if descriptions:
        values["appliesWhen"] = "; ".join(descriptions)
    if paths:
        values["paths"] = paths
    if not goes_to_the_index:
        if is_always_on:
            values["load"] = "always"
        elif paths:
            values["load"] = "lazy"
        values["readInFull"] = True  # agents go on seeing its examples
    for key, value in originals[0].limits.items():
        if all(original.limits.get(key) == value for original in originals):
            values[key] = value
    values["importedFrom"] = rule.original_paths
    return values


def _tell_index_lines_apart(fields: Mapping[NewRule, dict[str, Any]]) -> None:
    """The index shows a rule's condition, or else its title. Where several are equal, each says where it came from."""
    shown_keys = {rule: "appliesWhen" if "appliesWhen" in values else "title" for rule, values in fields.items()}
    lines = {rule: fields[rule].get(key, "") for rule, key in shown_keys.items()}
    uses = Counter(line.casefold() for line in lines.values())
    for rule, line in lines.items():
        if uses[line.casefold()] > 1:
            fields[rule][shown_keys[rule]] = f"{line} ({_whereabouts(rule, line)})".strip()


def _whereabouts(rule: NewRule, line: str) -> str:
    """The headings above a rule's text, and its document. A heading that repeats the line or the path is left out."""
    path = rule.originals[0].path
    folder, _, name = path.rpartition("/")
    headings = [heading for heading in (*rule.piece.parents, rule.piece.subject) if heading not in ("", line)]
    telling = [heading for heading in headings if name not in heading and not (folder and f"{folder}/" in heading)]
    return ", ".join([*telling, path])
