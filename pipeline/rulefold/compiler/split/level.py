"""Find out what a rule is in a handbook: a heading of some level, or a list item."""

from collections import Counter
from collections.abc import Sequence

from rulefold.compiler.split.shape import (
    MATTER_TITLE,
    OuterItem,
    SplitLevel,
    has_code,
    outer_items,
    title_heading,
)
from rulefold.markdown.labels import Vocabulary
from rulefold.markdown.titles import ITEM_NUMBER, heading_title, topic_headings
from rulefold.model.document import Document

_DEFAULT_LEVEL = 2  # for a page with neither headings nor a list
_FEWEST_RULE_ITEMS = 3
_ITEMS_PER_HEADING = 1.5  # list items are the rules only where they outnumber the headings by more than this
_ITEMS_PER_LOOSE_EXAMPLE = 2  # the examples hang on the items where those outnumber other code by more than this


def find_level(document: Document, words: Vocabulary) -> SplitLevel:
    """The heading level with the most distinct titles, unless list items look more like rules."""
    scores = _heading_scores(document, words)
    items = outer_items(document)
    if not scores:
        return "list" if len(items) > 1 else _DEFAULT_LEVEL

    level = max(sorted(scores), key=lambda level: scores[level])
    if scores[level] < 0:
        level = min(scores)
    rule_items = _count_rule_items(items, document)
    if rule_items >= _FEWEST_RULE_ITEMS and rule_items > _ITEMS_PER_HEADING * scores[level]:
        return "list"
    return level


def _heading_scores(document: Document, words: Vocabulary) -> dict[int, int]:
    """For each level in use, how much its headings look like the titles of rules."""
    page_title = title_heading(document)
    headings = [block for block in topic_headings(document) if block is not page_title and not words.label(block)]
    titles = [heading_title(heading.text).lower() for heading in headings]
    uses = Counter(titles)
    scores = {heading.level: 0 for heading in headings}
    for heading, title in zip(headings, titles, strict=True):
        if MATTER_TITLE.fullmatch(title):
            continue
        if uses[title] == 1:
            scores[heading.level] += 1
        else:  # "Reason", "Example" and the like recur in every rule: they are its parts
            scores[heading.level] -= 1
    return scores


def _count_rule_items(items: Sequence[OuterItem], document: Document) -> int:
    """How many list items look like rules, by a number such as "4.2" or by holding the handbook's examples."""
    numbered = [item for item in items if ITEM_NUMBER.match(item.opening.text)]
    with_examples = [item for item in items if has_code(item.blocks)]
    loose_examples = [block for block in document.blocks if block.kind == "code" and not block.nested]
    if len(with_examples) > _ITEMS_PER_LOOSE_EXAMPLE * len(loose_examples):
        return max(len(numbered), len(with_examples))
    return len(numbered)
