"""Tell which pieces of the originals are copies of one rule."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from rulefold.adoption.importer.originals import Original
from rulefold.adoption.importer.pieces import OriginalPiece
from rulefold.base.text import one_line
from rulefold.compiler.split.rule_files import SplitRule
from rulefold.markdown.frontmatter import read_fields

_HEADING_MARKS = re.compile(r"(?m)^#+[^\S\n]")
_LINK_ADDRESS = re.compile(r"(?<=\]\()[^()\s]++|(?<=\]: )\S++")


@dataclass(eq=False)
class NewRule:
    """A piece of text, and every original that holds it."""

    piece: OriginalPiece
    originals: list[Original] = field(default_factory=list)

    @property
    def original_paths(self) -> list[str]:
        return list(dict.fromkeys(original.path for original in self.originals))


def _comparable(body: str) -> str:
    """A text without what copies differ in: their wrapping, and the level of their headings."""
    return one_line(_HEADING_MARKS.sub("# ", body))


def wording(body: str) -> str:
    """Like `_comparable`, but also without the addresses of links, which change when a text is moved."""
    return _comparable(_LINK_ADDRESS.sub("", body))


class NewRules:
    """Collects pieces. A text such as "Never do this." takes its meaning from its heading, so that must agree too."""

    def __init__(self, recovered: Iterable[SplitRule]) -> None:
        self.rules: list[NewRule] = []
        self.merged = 0
        self._by_text: dict[str, dict[tuple[str, int], NewRule]] = defaultdict(dict)
        """For each text, its rules by their subject and by which of a document's uses of that subject they are."""
        self._uses: dict[tuple[str, str, str], dict[tuple[str, ...], int]] = defaultdict(dict)
        self._recovered_titles: dict[str, set[str]] = defaultdict(set)
        for rule in recovered:
            title = read_fields(rule.fields.split("\n"), rule.at).text("title").casefold()
            self._recovered_titles[wording(rule.body)].update((title, title.rpartition(" (")[0], ""))

    def add(self, piece: OriginalPiece, original: Original) -> None:
        subject = piece.subject.casefold()
        if subject in self._recovered_titles.get(wording(piece.body), ()):
            self.merged += 1
            return

        text = _comparable(piece.body)
        # In one document, the same heading under two others, such as "Go" and "Rust", is two rules.
        uses = self._uses[original.path, text, subject]
        key = (subject, uses.setdefault(piece.parents, len(uses)))
        with_this_text = self._by_text[text]
        if not subject and with_this_text:
            rule = next(iter(with_this_text.values()))
        elif key in with_this_text:
            rule = with_this_text[key]
        elif ("", 0) in with_this_text:  # a copy without a heading came first
            rule = with_this_text[key] = with_this_text.pop(("", 0))
            rule.piece = replace(rule.piece, title=piece.title, subject=piece.subject)
        else:
            rule = with_this_text[key] = NewRule(piece)
            self.rules.append(rule)

        if rule.originals:
            self.merged += 1
        rule.originals.append(original)
