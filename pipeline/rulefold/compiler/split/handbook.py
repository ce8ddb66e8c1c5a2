"""Split one handbook into the files of a rule folder."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from rulefold.base.diagnostics import Diagnostic, Position, Report
from rulefold.base.settings import Examples
from rulefold.compiler.split.background import background_files
from rulefold.compiler.split.cut import cut
from rulefold.compiler.split.excerpts import Excerpter, link_definitions
from rulefold.compiler.split.generated import GENERATOR, RULE_LEVEL
from rulefold.compiler.split.level import find_level
from rulefold.compiler.split.navigation import Dropped, navigation
from rulefold.compiler.split.relink import find_redirects
from rulefold.compiler.split.rule_files import SplitRule, name_rule_files, split_rule
from rulefold.compiler.split.shape import Part, SplitLevel, title_heading
from rulefold.markdown.blocks import parse_document
from rulefold.markdown.frontmatter import split_frontmatter
from rulefold.markdown.labels import vocabulary
from rulefold.markdown.titles import plain_title
from rulefold.model.document import Block
from rulefold.model.fields import Fields
from rulefold.model.keys import SKILL_KEYS

# `extends` is the older spelling of `companions`, and in other tools' handbooks it may mean something else.
_METADATA_KEYS = tuple(key.name for key in SKILL_KEYS if key.name != "extends")


class DroppedText(NamedTuple):
    """Text that served only to move around the handbook, as the user is told of it."""

    line: int
    reason: str
    text: str


@dataclass(frozen=True)
class Split:
    """What one handbook becomes."""

    level: SplitLevel
    rules: list[SplitRule]
    background: dict[str, tuple[str, Position]]
    """The files for the text that is in no rule, in the form of `files`."""
    metadata: dict[str, Any]
    linked_files: list[str]
    """Files beside the handbook that it links to."""
    block_counts: Counter[str]
    """Where the source's blocks went: to which kind of part, or "dropped"."""
    dropped: list[DroppedText]
    diagnostics: tuple[Diagnostic, ...]

    @cached_property
    def files(self) -> dict[str, tuple[str, Position]]:
        """By path: each file's text, and the handbook position that lines up its body with the source."""
        return {rule.path: (rule.text(), rule.at) for rule in self.rules} | self.background

    @property
    def rule_paths(self) -> list[str]:
        return [rule.path for rule in self.rules]

    @property
    def review_candidates(self) -> dict[str, list[str]]:
        """For each rule that links to others, their ids."""
        return {rule.id: rule.linked_ids for rule in self.rules if rule.linked_ids}


def split_handbook(
    text: str, at: Position, examples: Examples, files: Container[str] = (), level: SplitLevel | None = None
) -> Split:
    """Split a handbook's text, in memory.

    `files` holds the paths of the files beside it. Without a `level`, what a rule is gets found from the text.
    """
    header, body, body_at = split_frontmatter(text, at)
    document = parse_document(body, "", body_at)
    title = title_heading(document)

    is_generated = level is None and header.values.get("generator") == GENERATOR
    if level is None:
        level = RULE_LEVEL if is_generated else find_level(document, vocabulary(examples))
    parts = cut(document, level, is_generated)
    file_names = name_rule_files(parts, is_generated)
    redirects = find_redirects(document, parts, file_names, files, is_generated)

    # A generated handbook has no navigation, and already keeps each link definition with its rule.
    dropped = [] if is_generated else navigation(parts)
    definitions = {} if is_generated else link_definitions(document)
    left_out = {block for block, _reason in dropped} | set(definitions.values())
    if title:
        left_out.add(title)

    report = Report()
    excerpter = Excerpter(document, parts, redirects, definitions, left_out, report)
    rules = [split_rule(part, file_names, excerpter, is_generated) for part in file_names]
    background = background_files(excerpter, rules)
    return Split(
        level=level,
        rules=rules,
        background=background,
        metadata=_metadata(title, header),
        linked_files=sorted({redirect.file for redirect in redirects.values() if redirect.file}),
        block_counts=_block_counts(parts, dropped),
        dropped=[DroppedText(document.position(block.start).line, reason, block.text) for block, reason in dropped],
        diagnostics=report.diagnostics,
    )


def _metadata(title: Block | None, header: Fields) -> dict[str, Any]:
    """What the handbook says about its skill as a whole."""
    metadata = {"title": plain_title(title.text)} if title else {}
    return metadata | {key: header.values[key] for key in _METADATA_KEYS if key in header.values}


def _block_counts(parts: Mapping[Part, Sequence[Block]], dropped: Sequence[Dropped]) -> Counter[str]:
    dropped_blocks = {block for block, _reason in dropped}
    counts: Counter[str] = Counter()
    for part, blocks in parts.items():
        for block in blocks:
            place = "dropped" if block in dropped_blocks else part.kind
            counts[place] += 1
    return counts
