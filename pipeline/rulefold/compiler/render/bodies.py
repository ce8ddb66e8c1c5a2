"""A rule's contract: its text without the examples. Lines are kept or removed whole, never reworded."""

from collections.abc import Iterable, Sequence

from rulefold.base.text import encode_link, plural
from rulefold.markdown.alternatives import offers_alternative
from rulefold.markdown.embedding import whole
from rulefold.markdown.labels import points_back
from rulefold.model import layout
from rulefold.model.document import Block, Role
from rulefold.model.rule import Rule

_CODE_INDENT = "    "


def contract(rule: Rule, lines: Sequence[str]) -> str:
    """The `lines` of a rule's body without the examples. A marker stays wherever the text would otherwise dangle."""
    kept: list[str] = []
    position = 0
    is_after_gap = True
    for index, (block, role) in enumerate(zip(rule.body.blocks, rule.roles, strict=True)):
        between = lines[position : block.start]
        position = block.end
        marker = _marker(rule, index)
        if not role.in_contract and not marker:
            is_after_gap = True
            continue

        kept += _across_a_gap(between) if is_after_gap else between
        is_after_gap = False
        if marker:
            kept.append(_container_markup(block, lines) + marker)
        else:
            kept += lines[block.start : block.end]
    return whole([*kept, *lines[position:]])


def _across_a_gap(between: Sequence[str]) -> list[str]:
    """What stays of the lines above a block, once the block before it is gone.

    One blank line stands for all that went. Lines of bare list or quote markup stay, each once.
    """
    if not between:
        return [""]
    markup = [line for line in between if line.strip()]
    return list(dict.fromkeys([*markup, between[-1]]))


def _marker(rule: Rule, index: int) -> str:
    """What stands in the contract in the place of a block. It is empty for most."""
    role = rule.roles[index]
    if role is Role.LONG_CODE:
        block = rule.body.blocks[index]
        size = plural(block.text.count("\n"), "line")
        address = encode_link(f"../{layout.rule_page(layout.RULES, rule.id)}")
        return f"[{size} of {block.language or 'code'} in the full rule]({address})"
    if role is Role.EXAMPLE and _is_spoken_of(rule, index):
        return "*(example in the full rule)*"
    return ""


def _is_spoken_of(rule: Rule, index: int) -> bool:
    """Whether this example is the first of a run that the text above leads into, or the text below points to."""
    above = _nearest(rule, reversed(range(index)), skipping=(Role.DIRECTIVE, Role.LABEL))
    if above is not None:
        if rule.roles[above] is Role.EXAMPLE:
            return False
        has_own_label = Role.LABEL in rule.roles[above:index]
        if rule.roles[above] is Role.PROSE and _leads_into_example(rule.body.blocks[above], has_own_label):
            return True
    below = _nearest(rule, range(index + 1, len(rule.roles)), skipping=(Role.DIRECTIVE, Role.EXAMPLE))
    return below is not None and points_back(rule.body.blocks[below])


def _leads_into_example(prose: Block, example_has_label: bool) -> bool:
    """Whether the prose ends in a colon, or is the caption of an example that has no label."""
    text = prose.text.rstrip()
    if text.rstrip("*_").endswith((":", "：")):
        return True
    if example_has_label:
        return False
    return prose.kind in ("heading", "html") or text.endswith(("**", "__")) or offers_alternative(prose)


def _nearest(rule: Rule, indexes: Iterable[int], skipping: tuple[Role, ...]) -> int | None:
    """The first of these blocks that has none of the roles to skip."""
    return next((index for index in indexes if rule.roles[index] not in skipping), None)


def _container_markup(block: Block, lines: Sequence[str]) -> str:
    """The list or quote markup that a block's first line opens with."""
    line = lines[block.start]
    if block.fence:
        return line[: line.index(block.fence)]
    if not block.nested:
        return ""
    margin = line.removesuffix(line.lstrip(" >"))
    return margin.removesuffix(_CODE_INDENT)
