"""Decide what each block of a rule is. A contract is made by removing examples, never by cutting prose."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulefold.base.settings import Examples
from rulefold.markdown.labels import Label, Vocabulary, points_back, vocabulary
from rulefold.model.document import Block, Document, Role

_DIRECTIVE = re.compile(r"(?i)\s*<!--\s*(keep|example)\s*-->\s*")
_WEB_LINK = r"(?:\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]\(https?://(?:[^\s()]|\([^\s()]*+\))++\)|<?https?://\S++)"
_WEB_LINKS = re.compile(rf"(?:{_WEB_LINK}[\s,;|·.]*+)++")
_REFERENCE_LEAD = re.compile(r"(?i)[*_]*(?:references?|sources?|参考(?:资料|链接)?|참고)[*_]*(?:[:：][*_]*\s*|$)")
_CHARS_PER_LINE = 80


def classify(document: Document, examples: Examples) -> tuple[Document, tuple[Role, ...]]:
    """The document, with labels cut loose from paragraphs that they were joined to, and each block's role."""
    words = vocabulary(examples)
    blocks = tuple(_with_labels_apart(document.blocks, words))
    labels = [words.label(block) for block in blocks]
    roles = [_own_role(block, words, examples.short_code_lines) for block in blocks]

    _mark_references(blocks, roles)
    spans = {index: _span(index, blocks, labels) for index, label in enumerate(labels) if label}
    for index, span in spans.items():
        _mark_labelled_code(span, blocks, roles, is_whole_span=blocks[index].kind == "heading")
    tables = list(_example_tables(blocks, words))
    for table in tables:
        _mark_labelled_code(table, blocks, roles, is_whole_span=True)
    _apply_directives(blocks, labels, roles)
    _drop_spent_labels(blocks, labels, spans, roles)
    for table in tables:
        _drop_spent_table(table, blocks, roles)
    return replace(document, blocks=blocks), tuple(roles)


def verdicts(document: Document, roles: Sequence[Role], examples: Examples) -> Iterator[str]:
    """For each block: "bad" or "good" if it is an example under such a label, else nothing."""
    current = ""
    for block, role in zip(document.blocks, roles, strict=True):
        label = vocabulary(examples).label(block)
        current = label.verdict if label else "" if block.kind == "heading" else current
        yield current if role is Role.EXAMPLE and current != "neutral" else ""


def _with_labels_apart(blocks: Sequence[Block], words: Vocabulary) -> Iterator[Block]:
    for block, following in zip(blocks, (*blocks[1:], None), strict=False):
        above, newline, last = block.text.rpartition("\n")
        if block.kind == "paragraph" and newline and following and following.kind == "code":
            tail = block._replace(start=block.end - 1, text=last)
            if last.lstrip().startswith(("**", "__")) and words.label(tail):
                yield from (block._replace(end=block.end - 1, text=above), tail)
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


def _mark_references(blocks: Sequence[Block], roles: list[Role]) -> None:
    """`Reference:` with web links and nothing else, on its line or in the list below."""
    for index, block in enumerate(blocks):
        if block.nested or block.kind == "code" or not (lead := _REFERENCE_LEAD.match(block.text)):
            continue
        end = index + 1
        while end < len(blocks) and blocks[end].root == blocks[index + 1].root:
            end += 1
        if _WEB_LINKS.fullmatch(block.text, lead.end()):
            roles[index] = Role.REFERENCE
        elif lead.end() == len(block.text) and end > index + 1:
            items = blocks[index + 1 : end]
            if all(item.kind == "paragraph" and _WEB_LINKS.fullmatch(item.text) for item in items):
                roles[index:end] = [Role.REFERENCE] * (end - index)


def _span(index: int, blocks: Sequence[Block], labels: Sequence[Label | None]) -> range:
    """The blocks under a label: up to the next label, heading or bold caption."""
    label = blocks[index]
    for end in range(index + 1, len(blocks)):
        block = blocks[end]
        if label.kind == "heading":
            ends = block.kind == "heading" and block.level <= label.level
        else:
            is_caption = block.kind == "paragraph" and not block.nested and block.text.startswith(("**", "__"))
            leaves_list = label.nested and block.kind != "code" and block.root != label.root
            ends = block.kind in ("heading", "rule") or bool(labels[end]) or leaves_list
            ends = ends or (is_caption and (end > index + 1 or block.text.rstrip("*_").endswith(":")))
        if ends:
            return range(index + 1, end)
    return range(index + 1, len(blocks))


def _mark_labelled_code(span: range, blocks: Sequence[Block], roles: list[Role], is_whole_span: bool) -> None:
    """A line labels the first run of code below it; a heading or a table labels all that it holds."""
    in_run = False
    for index in span:
        if blocks[index].kind == "code":
            in_run = True
            roles[index] = Role.PROSE if blocks[index].unclosed else Role.EXAMPLE
        elif in_run and not is_whole_span and roles[index] is not Role.DIRECTIVE:
            return


def _example_tables(blocks: Sequence[Block], words: Vocabulary) -> Iterator[range]:
    start, has_verdicts = None, False
    for index, block in enumerate(blocks):
        if block.kind != "html":
            continue
        if "<table" in block.text.lower():
            start, has_verdicts = index, False
        has_verdicts = has_verdicts or words.opens_example_table(block.text)
        if start is not None and "</table>" in block.text.lower():
            if has_verdicts:
                yield range(start, index + 1)
            start = None


def _apply_directives(blocks: Sequence[Block], labels: Sequence[Label | None], roles: list[Role]) -> None:
    for index, block in enumerate(blocks[:-1]):
        if roles[index] is not Role.DIRECTIVE:
            continue
        first = index + 2 if labels[index + 1] and index + 2 < len(blocks) else index + 1
        end = first + 1
        while not block.nested and end < len(blocks) and blocks[end].root == blocks[first].root:
            end += 1  # a whole list or quote
        roles[first:end] = [Role.PROSE if "keep" in block.text.lower() else Role.EXAMPLE] * (end - first)


def _drop_spent_labels(
    blocks: Sequence[Block], labels: Sequence[Label | None], spans: dict[int, range], roles: list[Role]
) -> None:
    """A bare label goes with its code, unless what stays under it would then be misread."""
    bad_label_stands = False
    for index, span in spans.items():
        label = labels[index]
        assert label
        stays = [under for under in span if roles[under].in_contract and blocks[under].kind != "rule"]
        gone = [under for under in span if roles[under] is Role.EXAMPLE]
        explains_bad_code = label.verdict == "bad" and span.stop < len(blocks) and bool(labels[span.stop])
        # Prose after the code is the rule going on, unless it comments on that code.
        is_comment = explains_bad_code or (stays and points_back(blocks[stays[0]]))
        owns_what_follows = blocks[index].kind == "heading" or is_comment
        is_needed = stays and gone and (stays[0] < gone[-1] or owns_what_follows or blocks[stays[0]].kind == "code")
        if label.is_bare and gone and not is_needed and not bad_label_stands:
            roles[index] = Role.LABEL
        else:
            # While "Incorrect" stands, the label after it must stand too, to end it.
            bad_label_stands = label.verdict == "bad" and blocks[index].kind != "heading"


def _drop_spent_table(table: range, blocks: Sequence[Block], roles: list[Role]) -> None:
    """A table with prose in its cells stays, since its columns say which side the prose is on."""
    kept = " ".join(blocks[index].text for index in table if roles[index].in_contract)
    if not re.sub(r"(?is)<th\b[^>]*>[^<]*</th>|<[^<>]*>", "", kept).strip():
        for index in table:
            roles[index] = Role.LABEL if roles[index].in_contract else roles[index]
