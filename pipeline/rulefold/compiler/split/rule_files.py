"""The rule files that a handbook's rules become."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from rulefold.base.diagnostics import Position
from rulefold.compiler.split.excerpts import Excerpter
from rulefold.compiler.split.generated import HEADING_LEVEL_KEY, USUAL_HEADING_LEVEL, is_fields_block
from rulefold.compiler.split.ids import Ids, rule_file_name
from rulefold.compiler.split.shape import Part
from rulefold.markdown.blocks import parse_document
from rulefold.markdown.embedding import embedded
from rulefold.markdown.frontmatter import dump_fields, read_fields
from rulefold.model.document import Block, Document
from rulefold.model.layout import rule_id_of

_POSSIBLE_ID = re.compile(r"\w[\w .+-]*")
_EDGE_KEYS = ("reviewWith", "requiresSelected")


@dataclass(frozen=True)
class SplitRule:
    """One rule of a handbook, as the pieces of its file."""

    path: str
    fields: str
    """The lines of its frontmatter."""
    body: str
    body_at: Position
    """Where the body stands in the handbook."""
    has_edges: bool
    """Whether its fields name other rules already."""
    linked_ids: list[str]
    """The other rules that its text links to."""
    definitions: list[Block]
    """The handbook's link definitions that were copied into it."""

    @property
    def id(self) -> str:
        return rule_id_of(self.path)

    @property
    def at(self) -> Position:
        """Where in the handbook the file would have to start, for its body to line up with the source."""
        header_lines = self._header().count("\n")
        return Position(self.body_at.file, max(self.body_at.line - header_lines, 1))

    def text(self, comment: str = "") -> str:
        """The whole file. A `comment` goes at the end of its frontmatter."""
        return f"{self._header(comment)}{self.body}\n"

    def _header(self, comment: str = "") -> str:
        if comment:
            return f"---\n{self.fields}# {comment}\n---\n"
        return f"---\n{self.fields}---\n"


class _FieldsBlock(NamedTuple):
    """The frontmatter that a handbook gives one of its rules, in a fence below the heading."""

    lines: list[str]
    keys: set[str]
    heading_level: int
    """The level at which the rule's own headings started, before it was put into the handbook."""
    end: int


def name_rule_files(parts: Iterable[Part], is_generated: bool) -> dict[Part, str]:
    """A file name for each part that is a rule. Those of a generated handbook keep their ids."""
    rules = [part for part in parts if part.kind == "rule"]
    ids = Ids()
    names = {}
    for number, rule in enumerate(rules, 1):
        is_exact = is_generated and _POSSIBLE_ID.fullmatch(rule.name) is not None
        rule_id = ids.take(rule.name or rule.title, rule.section, is_exact)
        names[rule] = rule_file_name(rule_id, number, len(rules))
    return names


def split_rule(part: Part, file_names: Mapping[Part, str], excerpter: Excerpter, is_generated: bool) -> SplitRule:
    """A rule's file. Its title and section come from its place in the handbook, unless its fields give them."""
    document = excerpter.document
    given = _fields_block(part, excerpter.parts[part], document)
    start = given.end if given else part.body
    given_keys = given.keys if given else set()
    from_its_place = {"title": part.title, "section": part.section}
    fields = dump_fields({key: value for key, value in from_its_place.items() if value and key not in given_keys})
    if given:
        fields += "".join(f"{line}\n" for line in given.lines)

    excerpt = excerpter.excerpt(part, start)
    body = excerpt.text
    if given and is_generated:
        own_document = parse_document(body, "", document.at)
        body = "\n" + embedded(own_document, own_document.lines, given.heading_level)
    return SplitRule(
        path=f"rules/{file_names[part]}",
        fields=fields,
        body=body.rstrip(),
        body_at=document.position(start),
        has_edges=not given_keys.isdisjoint(_EDGE_KEYS),
        linked_ids=[rule_id_of(file_names[rule]) for rule in excerpt.linked_rules],
        definitions=excerpt.definitions,
    )


def _fields_block(part: Part, blocks: Iterable[Block], document: Document) -> _FieldsBlock | None:
    first = next((block for block in blocks if block.start >= part.body), None)
    if first is None or not is_fields_block(first, document):
        return None
    lines = first.text.split("\n")[:-1]  # a fence's text ends with a line break
    values = read_fields(lines, document.position(first.start + 1)).values
    level = str(values.get(HEADING_LEVEL_KEY))
    return _FieldsBlock(
        lines=[line for line in lines if not line.startswith(f"{HEADING_LEVEL_KEY}:")],
        keys=set(values),
        heading_level=int(level) if re.fullmatch("[1-6]", level) else USUAL_HEADING_LEVEL,
        end=first.end,
    )
