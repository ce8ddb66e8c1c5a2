"""Turn a project's originals into the files of a skill, with identical copies merged."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rulefold.adoption.originals import Original
from rulefold.adoption.pieces import OriginalPiece, pieces_of
from rulefold.agents.installed import RecoveredSkill
from rulefold.base.formats import dump_json
from rulefold.base.text import one_line
from rulefold.compiler.split.ids import Ids, rule_file_name
from rulefold.markdown.frontmatter import with_frontmatter
from rulefold.model.ref import RuleRef

_METADATA = {"title": "Project rules", "description": "This project's own rules. Use for any work in this project."}
_HEADING_MARKS = re.compile(r"(?m)^#+[^\S\n]")


@dataclass(frozen=True)
class Conversion:
    """The sources that an import is about to write."""

    files: dict[str, bytes]
    """By path in the folder of skills."""
    rules: int
    merged: int


@dataclass
class _NewRule:
    """A piece of text, and every original that holds it."""

    piece: OriginalPiece
    originals: list[Original] = field(default_factory=list)

    def fields(self, on_demand: bool) -> dict[str, Any]:
        """Its frontmatter. Copies with different scopes get the widest."""
        is_always_on = any(original.is_always_on for original in self.originals)
        paths = list(dict.fromkeys(glob for original in self.originals for glob in original.paths))
        descriptions = [original.description for original in self.originals if original.description]
        goes_to_the_index = on_demand and is_always_on and not self.piece.is_general

        values: dict[str, Any] = {}
        if self.piece.title:
            values["title"] = self.piece.title
        if goes_to_the_index and self.piece.section:
            values["section"] = self.piece.section
        if descriptions:
            values["appliesWhen"] = descriptions[0]
        if paths:
            values["paths"] = paths
        if not goes_to_the_index:
            if is_always_on:
                values["load"] = "always"
            elif paths:
                values["load"] = "lazy"
            values["readInFull"] = True  # agents go on seeing its examples
        values["importedFrom"] = list(dict.fromkeys(original.path for original in self.originals))
        return values


def convert(
    originals: Sequence[Original], recovered: Mapping[str, RecoveredSkill], skill: str, on_demand: bool
) -> Conversion:
    """The recovered skills as they are, and the rest of the originals' text as new rules of `skill`."""
    files = {f"{name}/{path}": data for name, found in recovered.items() for path, data in found.files.items()}
    recovered_rules = {RuleRef.of(name, rule.id): rule for name, found in recovered.items() for rule in found.rules}
    recovered_texts = {_comparable(rule.body) for rule in recovered_rules.values()}

    new_rules: dict[str, _NewRule] = {}
    merged = 0
    for original in originals:
        if _was_made_from(recovered_rules, original):
            continue
        for piece in pieces_of(original):
            text = _comparable(piece.body) or piece.title
            if text in recovered_texts or text in new_rules:
                merged += 1
            if text not in recovered_texts:
                new_rules.setdefault(text, _NewRule(piece)).originals.append(original)

    taken_ids = sorted(ref.id for ref in recovered_rules if ref.skill == skill)
    for name, data in _rule_files(new_rules.values(), taken_ids, on_demand).items():
        files[f"{skill}/rules/{name}"] = data
    if new_rules and skill not in recovered:
        files[f"{skill}/metadata.json"] = dump_json(_METADATA)
    return Conversion(files, len(recovered_rules) + len(new_rules), merged)


def _was_made_from(rules: Collection[RuleRef], original: Original) -> bool:
    """Whether `sync` wrote this file from these rules, so that it says nothing new."""
    if not original.generated_from:
        return False
    ref = RuleRef.parse(original.generated_from)
    if ref is None:  # it was made from no one rule, but from the skills as a whole
        return bool(rules)
    return ref in rules


def _comparable(body: str) -> str:
    """A text without what copies differ in: their wrapping, and the level of their headings."""
    return one_line(_HEADING_MARKS.sub("# ", body))


def _rule_files(rules: Collection[_NewRule], taken_ids: Sequence[str], on_demand: bool) -> dict[str, bytes]:
    """The new rules by file name. They are numbered after those that the skill has already."""
    ids = Ids()
    for rule_id in taken_ids:
        ids.take(rule_id, is_exact=True)
    total = len(taken_ids) + len(rules)
    files = {}
    for number, rule in enumerate(rules, len(taken_ids) + 1):
        name = rule_file_name(ids.take(rule.piece.name), number, total)
        files[name] = with_frontmatter(rule.fields(on_demand), f"{rule.piece.body}\n").encode()
    return files
