"""Decide what each block of a rule is. A contract is made by removing examples, never by cutting prose."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from msgspec import Struct

from rulefold.base.settings import Examples
from rulefold.markdown.alternatives import is_set_off, offers_alternative
from rulefold.markdown.labels import Label, Vocabulary, points_back, vocabulary
from rulefold.markdown.references import end_of_group, reference_blocks
from rulefold.model.document import Block, Document, Role

_DIRECTIVE = re.compile(r"(?i)\s*<!--\s*(keep|example)\s*-->\s*")
_HEADER_CELL_OR_TAG = re.compile(r"(?is)<th\b[^>]*>[^<]*</th>|<[^<>]*>")
_BOLD = ("**", "__")
_CHARS_PER_LINE = 80


def classify(document: Document, examples: Examples) -> tuple[Document, tuple[Role, ...]]:
    """The document, with labels cut loose from paragraphs that they were joined to, and each block's role."""
    words = vocabulary(examples)
    blocks = tuple(_with_labels_apart(document.blocks, words))
    labels = [words.label(block) for block in blocks]
    passages = [_Labelled(index, label, _span(index, blocks, labels)) for index, label in enumerate(labels) if label]
    tables = list(_example_tables(blocks, words))

    # Each block starts with the role that it has by itself. What stands around it then overrides that.
    casting = _Casting(blocks, labels, [_own_role(block, words, examples.short_code_lines) for block in blocks])
    for index in reference_blocks(blocks):
        casting.roles[index] = Role.REFERENCE
    for passage in passages:
        casting.mark_examples(passage.span, only_first_run=blocks[passage.position].kind != "heading")
    for table in tables:
        casting.mark_examples(table, only_first_run=False)
    casting.apply_directives()
    if Role.SHORT_CODE in casting.roles:
        casting.mark_alternatives(_bad_examples(casting, passages, words))
    casting.drop_spent_labels(passages)
    for table in tables:
        casting.drop_spent_table(table)
    return replace(document, blocks=blocks), tuple(casting.roles)


def verdicts(document: Document, roles: Sequence[Role], examples: Examples) -> Iterator[str]:
    """For each block: "bad" or "good" if it is an example under such a label, else an empty text."""
    words = vocabulary(examples)
    current = ""
    for block, role in zip(document.blocks, roles, strict=True):
        if label := words.label(block):
            current = label.verdict
        elif block.kind == "heading" or (current and offers_alternative(block)):
            current = ""
        yield current if role is Role.EXAMPLE and current != "neutral" else ""


class _Labelled(NamedTuple):
    """A label, its position among the blocks, and the positions of the blocks under it."""

    position: int
    label: Label
    span: range


class _Casting(Struct, frozen=True):
    """A rule's blocks while their roles are being decided. The three sequences run in parallel."""

    blocks: Sequence[Block]
    labels: Sequence[Label | None]
    roles: list[Role]

    def mark_examples(self, span: range, only_first_run: bool) -> None:
        """A line labels the first run of code below it; a heading or a table labels all that it holds."""
        has_seen_code = False
        for index in span:
            block = self.blocks[index]
            if block.kind == "code":
                has_seen_code = True
                self.roles[index] = Role.PROSE if block.unclosed else Role.EXAMPLE
            elif only_first_run and has_seen_code and self.roles[index] is not Role.DIRECTIVE:
                return

    def apply_directives(self) -> None:
        """`<!-- keep -->` and `<!-- example -->` decide the next block that is no label, or a whole list or quote."""
        for index, directive in enumerate(self.blocks[:-1]):
            if self.roles[index] is not Role.DIRECTIVE:
                continue
            first = index + 1
            if self.labels[first] and first + 1 < len(self.blocks):
                first += 1
            end = first + 1 if directive.nested else end_of_group(self.blocks, first)
            role = Role.PROSE if "keep" in directive.text.lower() else Role.EXAMPLE
            for target in range(first, end):
                self.roles[target] = role

    def mark_alternatives(self, bad_examples: Container[int]) -> None:
        """A second choice goes when the first is gone, or it would be the only way that the contract shows."""
        code = [index for index, block in enumerate(self.blocks) if block.kind == "code" and index not in bad_examples]
        if all(self.roles[index].in_contract for index in code):
            return
        captions = dict(self._alternatives())
        has_lost_an_example = any(self.roles[index] is Role.EXAMPLE for index in code if index not in captions)

        is_first_choice_gone = has_lost_an_example
        for index in code:
            if index not in captions:
                is_first_choice_gone = not self.roles[index].in_contract
                continue
            # A plain "Or:" answers the code just above it. A caption answers the whole rule.
            would_mislead = is_first_choice_gone or (has_lost_an_example and is_set_off(captions[index]))
            if would_mislead and self.roles[index] is Role.SHORT_CODE:
                self.roles[index] = Role.EXAMPLE

    def _alternatives(self) -> Iterator[tuple[int, Block]]:
        """The position of each block of code that is offered as a second choice, and the block that says so."""
        for position, block in enumerate(self.blocks):
            if self.labels[position] or not offers_alternative(block):
                continue
            if block.kind == "code":
                yield position, block
            else:
                yield from ((index, block) for index in self._code_under(position))

    def _code_under(self, position: int) -> Iterator[int]:
        """A heading holds all code down to the next one. A caption has the first run, and a sentence the next."""
        caption = self.blocks[position]
        has_seen_code = False
        for index in range(position + 1, len(self.blocks)):
            block = self.blocks[index]
            if block.kind == "code":
                has_seen_code = True
                yield index
            elif (
                self.labels[index]
                or block.kind == "heading"
                or (caption.kind != "heading" and (has_seen_code or is_set_off(block) or not is_set_off(caption)))
            ):
                return

    def drop_spent_labels(self, passages: Sequence[_Labelled]) -> None:
        """A bare label goes with its code, unless what stays under it would then be misread."""
        bad_label_stands = False
        for passage in passages:
            # While "Incorrect" stands, the label after it must stand too, to end it.
            if not bad_label_stands and self._is_spent(passage):
                self.roles[passage.position] = Role.LABEL
            else:
                is_heading = self.blocks[passage.position].kind == "heading"
                bad_label_stands = passage.label.verdict == "bad" and not is_heading

    def drop_spent_table(self, table: range) -> None:
        """A table goes with its code. One with prose in its cells stays, since its columns say which side that is."""
        staying = [index for index in table if self.roles[index].in_contract]
        html = " ".join(self.blocks[index].text for index in staying)
        if not _HEADER_CELL_OR_TAG.sub("", html).strip():
            for index in staying:
                self.roles[index] = Role.LABEL

    def _is_spent(self, passage: _Labelled) -> bool:
        """Whether a label has nothing left to say once the examples under it are gone."""
        examples = [index for index in passage.span if self.roles[index] is Role.EXAMPLE]
        if not passage.label.is_bare or not examples:
            return False
        staying = [
            index for index in passage.span if self.roles[index].in_contract and self.blocks[index].kind != "rule"
        ]
        if not staying:
            return True

        first_staying = self.blocks[staying[0]]
        is_among_the_examples = staying[0] < examples[-1] or first_staying.kind == "code"
        if is_among_the_examples or self.blocks[passage.position].kind == "heading":
            return False

        # Prose after the code is the rule going on, unless it comments on that code.
        ends_at_a_label = passage.span.stop < len(self.blocks) and bool(self.labels[passage.span.stop])
        explains_bad_code = passage.label.verdict == "bad" and ends_at_a_label
        return not explains_bad_code and not points_back(first_staying)


def _with_labels_apart(blocks: Sequence[Block], words: Vocabulary) -> Iterator[Block]:
    """The blocks, where a bold label on the last line of a paragraph above code is a block of its own."""
    for block, following in zip_longest(blocks, blocks[1:]):
        if block.kind == "paragraph" and following and following.kind == "code" and "\n" in block.text:
            above, _, last_line = block.text.rpartition("\n")
            tail = block._replace(start=block.end - 1, text=last_line)
            if last_line.lstrip().startswith(_BOLD) and words.label(tail):
                yield block._replace(end=block.end - 1, text=above)
                yield tail
                continue
        yield block


def _own_role(block: Block, words: Vocabulary, short_lines: int) -> Role:
    if block.kind == "html" and _DIRECTIVE.fullmatch(block.text):
        return Role.DIRECTIVE
    if block.kind != "code" or block.unclosed:  # an unclosed fence may have swallowed prose
        return Role.PROSE
    if words.has_verdict(block):
        return Role.EXAMPLE
    is_short = block.text.count("\n") <= short_lines and len(block.text) <= short_lines * _CHARS_PER_LINE
    return Role.SHORT_CODE if is_short else Role.LONG_CODE


def _bad_examples(casting: _Casting, passages: Sequence[_Labelled], words: Vocabulary) -> set[int]:
    """The positions of the examples that show only what not to do."""
    verdict_at: dict[int, str] = {}
    for passage in passages:  # a label under a heading comes later, and overrides it
        verdict_at.update(dict.fromkeys(passage.span, passage.label.verdict))
    return {
        index
        for index, block in enumerate(casting.blocks)
        if casting.roles[index] is Role.EXAMPLE and (verdict_at.get(index) == "bad" or words.is_only_bad(block))
    }


def _span(position: int, blocks: Sequence[Block], labels: Sequence[Label | None]) -> range:
    """The blocks under the label at `position`."""
    label, first = blocks[position], position + 1
    for index in range(first, len(blocks)):
        block = blocks[index]
        if label.kind == "heading":
            is_past_it = block.kind == "heading" and block.level <= label.level
        else:
            is_past_it = bool(labels[index]) or _ends_a_line_label(block, label, is_next_to_it=index == first)
        if is_past_it:
            return range(first, index)
    return range(first, len(blocks))


def _ends_a_line_label(block: Block, label: Block, is_next_to_it: bool) -> bool:
    """A label that is no heading reaches to a heading, a horizontal rule, a bold caption or the end of its list."""
    if block.kind in ("heading", "rule"):
        return True
    if label.nested and block.kind != "code" and block.root != label.root:
        return True
    is_bold = block.kind == "paragraph" and not block.nested and block.text.startswith(_BOLD)
    # Right under the label, bold text is part of the example, unless it leads into something of its own.
    return is_bold and (not is_next_to_it or block.text.rstrip("*_").endswith(":"))


def _example_tables(blocks: Sequence[Block], words: Vocabulary) -> Iterator[range]:
    """The blocks of each HTML table that has a "Bad" or "Good" column."""
    start: int | None = None
    has_verdicts = False
    for index, block in enumerate(blocks):
        if block.kind != "html":
            continue
        html = block.text.lower()
        if "<table" in html:
            start, has_verdicts = index, False
        has_verdicts = has_verdicts or words.opens_example_table(block.text)
        if start is not None and "</table>" in html:
            if has_verdicts:
                yield range(start, index + 1)
            start = None
