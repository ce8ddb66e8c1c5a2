"""A rule's text for each layer. Lines are kept or removed whole, never reworded."""

from collections.abc import Sequence

from rulefold.base.text import encode_link, plural
from rulefold.markdown.embedding import whole
from rulefold.markdown.labels import points_back
from rulefold.model import layout
from rulefold.model.document import Block, Role
from rulefold.model.rule import Rule


def contract(rule: Rule, lines: Sequence[str]) -> str:
    """`lines` without the examples. A marker stays wherever the text would otherwise dangle."""
    blocks = rule.body.blocks
    kept: list[str] = []
    after_gap, position = True, 0
    for index, (block, role) in enumerate(zip(blocks, rule.roles, strict=True)):
        between = lines[position : block.start]
        position = block.end
        marker = _marker(rule, index)
        if role.in_contract or marker:
            if after_gap:  # one blank line stands for all that went
                between = [*filter(str.strip, between), *between[-1:]] if between else [""]
                between = list(dict.fromkeys(between))
            kept += [*between, *([_prefix(block, lines) + marker] if marker else lines[block.start : block.end])]
        after_gap = not (role.in_contract or marker)
    return whole([*kept, *lines[position:]])


def _marker(rule: Rule, index: int) -> str:
    block, role = rule.body.blocks[index], rule.roles[index]
    address = encode_link(f"../{layout.rule_page(layout.RULES, rule.id)}")
    if role is Role.LONG_CODE:
        size = plural(block.text.count("\n"), "line")
        return f"[{size} of {block.language or 'code'} in the full rule]({address})"
    return "*(example in the full rule)*" if role is Role.EXAMPLE and _is_spoken_of(rule, index) else ""


def _is_spoken_of(rule: Rule, index: int) -> bool:
    """Whether this example is the first of a run that the text above leads into, or the text below points to."""
    above = _nearest(rule, range(index - 1, -1, -1), skipping=(Role.DIRECTIVE, Role.LABEL))
    if above is not None and rule.roles[above] is Role.EXAMPLE:
        return False
    if above is not None and rule.roles[above] is Role.PROSE:
        lead = rule.body.blocks[above]
        text = lead.text.rstrip()
        is_caption = lead.kind in ("heading", "html") or text.endswith(("**", "__"))
        if text.rstrip("*_").endswith((":", "：")) or (is_caption and Role.LABEL not in rule.roles[above:index]):
            return True
    below = _nearest(rule, range(index + 1, len(rule.roles)), skipping=(Role.DIRECTIVE, Role.EXAMPLE))
    return below is not None and points_back(rule.body.blocks[below])


def _nearest(rule: Rule, indexes: range, skipping: tuple[Role, ...]) -> int | None:
    return next((index for index in indexes if rule.roles[index] not in skipping), None)


def _prefix(block: Block, lines: Sequence[str]) -> str:
    """The list or quote markup that a block's first line opens with."""
    line = lines[block.start]
    if block.fence:
        return line[: line.index(block.fence)]
    opening = line[: len(line) - len(line.lstrip(" >"))]
    return opening.removesuffix("    ") if block.nested else ""
