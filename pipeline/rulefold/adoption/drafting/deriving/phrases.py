"""The marks of an example in SQL, whose statements are phrases of keywords."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from rulefold.adoption.drafting.deriving.mark import CodeMark
from rulefold.adoption.drafting.deriving.names import IN_PROSE, QUOTED, RELATED, SUBJECT, RuleWording, is_compound
from rulefold.adoption.drafting.deriving.snippets import Snippet

_WORD = re.compile(r"(?<![\w$])[A-Za-z_]\w*", re.ASCII)
_FILLERS = ("all", "and", "as", "by", "for", "from", "if", "in", "into", "is", "not", "null", "of", "on", "or", "set")
_VALUES = ("true", "false", "to", "with", "default")
_IN_MOST_STATEMENTS = ("select", "where", "create", "table", "alter", "values")
_STARTS_A_NEW_CLAUSE = ("if", "in", "on", "as", "from", "select", "or", "and", "where", "set")
_SPELLINGS = {"like": "i?like", "ilike": "i?like", "index": r"(?:unique\s+)?index"}
_UPDATE = r"\bupdate\s+\S+\s+set\b"  # the one statement whose first two keywords stand apart
_FILTER = re.compile(r"(?i)\bwhere\s+[\w.]{1,60}_([a-z]{2})\b")
_OPERATOR = re.compile(r"@>|<@|->>?|@@")


@dataclass(frozen=True)
class PhraseFinder:
    """Finds each keyword, each two in a row, and the names of functions and settings."""

    snippet: Snippet
    wording: RuleWording

    def marks(self) -> list[CodeMark]:
        bare = self.snippet.bare
        reserved = {word.lower() for word in self.snippet.keywords | self.snippet.builtins} - self.wording.declared
        words = list(_WORD.finditer(bare))
        keywords = [word for word in words if word[0].lower() in reserved]
        phrases = [mark for first, second in pairwise(keywords) for mark in self._phrase(first, second)]
        phrases += [CodeMark(_UPDATE, *one.span(), RELATED, True) for one in re.finditer(_UPDATE, bare, re.IGNORECASE)]
        in_phrases = {offset for phrase in phrases for offset in (phrase.start, phrase.end)}

        found = [*phrases, *(mark for word in words if word[0].lower() not in reserved for mark in self._name(word))]
        found += [mark for word in keywords if in_phrases.isdisjoint(word.span()) for mark in self._keyword(word)]
        found += [CodeMark(operator[0], *operator.span(), RELATED, True) for operator in _OPERATOR.finditer(bare)]
        return [*found, *self._filters()]

    def _filters(self) -> Iterator[CodeMark]:
        """A column's name is invented, but its ending, such as `_id` or `_at`, says what kind of column it is."""
        for found in _FILTER.finditer(self.snippet.bare):
            regex = rf"\bwhere\s+[\w.]{{1,60}}_{found[1].lower()}\b"
            yield CodeMark(regex, *found.span(), max(self.wording.weight_of("where"), IN_PROSE), True)

    def _keyword(self, found: re.Match[str]) -> Iterator[CodeMark]:
        word = found[0].lower()
        if word in (*_FILLERS, *_VALUES):
            return
        weight = self.wording.weight_of(word)
        is_telling = word not in _IN_MOST_STATEMENTS or (word == "where" and weight == SUBJECT)
        name = word.upper() if weight >= QUOTED else ""
        if self._opens_a_statement(found.start()):
            weight = max(weight, RELATED)
        elif weight < RELATED:
            is_telling = False
        regex = rf"\b{_SPELLINGS.get(word, word)}\b"
        yield CodeMark(regex, *found.span(), weight, is_telling, name, may_be_the_fault=word not in _IN_MOST_STATEMENTS)

    def _phrase(self, first: re.Match[str], second: re.Match[str]) -> Iterator[CodeMark]:
        one, other = first[0].lower(), second[0].lower()
        weights = [self.wording.weight_of(word) for word in (one, other) if word not in (*_FILLERS, *_VALUES)]
        are_neighbours = not self.snippet.bare[first.end() : second.start()].strip(" ")
        # A column's type and its first constraint only happen to be neighbours.
        is_a_column = first[0] in self.snippet.builtins or other in ("primary", "default", "references", "generated")
        if not weights or not are_neighbours or is_a_column or other in _STARTS_A_NEW_CLAUSE or one == "select":
            return
        weight = max(*weights, QUOTED) if self._opens_a_statement(first.start()) else max(weights)
        regex = rf"\b{one}\s+{_SPELLINGS.get(other, other)}\b"
        yield CodeMark(regex, first.start(), second.end(), weight, True, f"{one} {other}".upper())

    def _name(self, found: re.Match[str]) -> Iterator[CodeMark]:
        word = found[0].lower()
        weight = self.wording.weight_of(word)
        if word in self.wording.declared:
            return
        if self.snippet.bare.startswith("(", found.end()) and (is_compound(word) or weight >= RELATED):
            yield CodeMark(rf"\b{word}\(", found.start(), found.end() + 1, weight, True, f"{word}()")
        elif weight == SUBJECT or (weight >= RELATED and is_compound(word)):
            yield CodeMark(rf"\b{word}\b", *found.span(), weight, True, word)

    def _opens_a_statement(self, offset: int) -> bool:
        return self.snippet.bare[:offset].rstrip()[-1:] in ("", ";")
