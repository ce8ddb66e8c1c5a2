"""The marks in an example: the calls, tags, keywords and phrases that other code may have too."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from rulefold.adoption.drafting.deriving.names import (
    QUOTED,
    RELATED,
    UNMENTIONED,
    RuleWording,
    SkillNames,
    first_part,
    is_compound,
)
from rulefold.adoption.drafting.deriving.snippets import Snippet

_NAME = re.compile(r"(?<![\w$-])[A-Za-z_]\w*(?:-[a-z]\w*)*", re.ASCII)
_CALL_START = re.compile(r"(?:<[^()\n]{1,60}>)?\(")
_STRING = re.compile(r"""(['"])\0+\1""")
_OPERATOR = re.compile(r"&&|\+=|\?\?|@>|->>|@@|\|\|")
_PLAIN_TEXT = re.compile(r"[@\w][\w ./@-]{2,40}", re.ASCII)
# Keywords that give code its structure in most languages. The others, such as `const`, are on every line.
_STRUCTURE = frozenset(
    "await for while try catch except finally yield throw raise with lambda global defer go panic switch".split()  # noqa: SIM905
)
_FILLERS = frozenset("all and as by for from in into is not null of on or set to true false with".split())  # noqa: SIM905


class CodeMark(NamedTuple):
    """A short stretch of an example, and the regular expression that finds its like."""

    regex: str
    start: int
    end: int
    weight: float
    """How much the rule is about it."""
    is_telling: bool
    """Whether it means something by itself. A plain word that the rule never mentions does only beside another."""
    name: str = ""
    """How a condition names it. It is empty for one that a reader would make nothing of."""


def literal(text: str) -> str:
    """Like `re.escape`, but with no more backslashes than a person would write."""
    return re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", text)


@dataclass(frozen=True)
class MarkFinder:
    """Finds the marks of one example."""

    snippet: Snippet
    wording: RuleWording
    names: SkillNames

    def marks(self) -> list[CodeMark]:
        """In the order of the code."""
        if self.snippet.language.is_made_of_words:
            found = [*self._phrases()]
        else:
            found = [mark for name in _NAME.finditer(self.snippet.bare) for mark in self._of_name(name)]
            found += self._strings()
        for operator in _OPERATOR.finditer(self.snippet.bare):
            is_quoted = any(operator[0] in quotation for quotation in self.wording.quotations)
            found.append(CodeMark(literal(operator[0]), *operator.span(), QUOTED if is_quoted else UNMENTIONED, False))
        return sorted(found, key=lambda mark: (mark.start, mark.end))

    def _of_name(self, found: re.Match[str]) -> Iterator[CodeMark]:
        bare, name = self.snippet.bare, found[0]
        start, end = found.span()
        before = bare[max(start - 3, 0) : start]
        call = _CALL_START.match(bare, end)
        weight = self.wording.weight_of(name)
        is_mentioned = weight >= QUOTED
        is_distinct = is_compound(name) or "-" in name
        is_public = self.names.is_public(name, self.snippet, self.wording)

        if self._is_in_an_import(start) or before.endswith("</"):
            return
        if before.endswith(".") and before != "...":
            yield from self._of_member(found, call)
        elif name in _STRUCTURE and name in self.snippet.keywords:
            yield CodeMark(rf"\b{name}\b", start, end, weight, False)
        elif name in self.snippet.keywords and not call:
            return
        elif before.endswith("@") and name not in self.wording.declared:
            yield CodeMark(rf"@{name}\b", start - 1, end, weight, True, f"@{name}")
        elif re.search(r"(?<!\w)<$", before):
            if is_public or (name.islower() and weight >= RELATED):
                yield CodeMark(rf"<{name}\b", start - 1, end, weight, weight >= RELATED or is_distinct, f"<{name}>")
        elif call and is_public and name not in self.snippet.keywords:
            regex = rf"\b{name}[(<]" if self._may_take_types(name) else rf"\b{name}\("
            yield CodeMark(regex, start, call.end(), weight, is_mentioned or is_distinct, f"{name}()")
        elif call and first_part(name) in self.names.families:
            yield CodeMark(rf"\b{first_part(name)}[A-Z]\w{{0,40}}\(", start, call.end(), UNMENTIONED, False)
        elif name not in self.wording.declared and re.match(r"[\])]?=[^=>]|:", bare[end : end + 3]):
            if is_mentioned or (weight >= RELATED and is_distinct) or "-" in name:
                regex = rf"\b{name}\b" if is_distinct else rf"\b{name}{literal(bare[end])}"
                yield CodeMark(regex, start, end, weight, is_distinct, name)
        elif is_public and (is_distinct or name in self.snippet.builtins or name in self.names.imported):
            yield CodeMark(rf"\b{name}\b", start, end, weight, is_mentioned and is_distinct, name)

    def _of_member(self, found: re.Match[str], call: re.Match[str] | None) -> Iterator[CodeMark]:
        """A method or a property, by itself and with its owner where that is no variable of the example's."""
        name = found[0]
        start, end = found.start() - 1, call.end() if call else found.end()
        weight = self.wording.weight_of(name)
        ending, brackets = (r"\(", "()") if call else (r"\b", "")
        owner = re.search(r"(?<![\w.])[A-Za-z]\w*$", self.snippet.bare[max(start - 40, 0) : start])
        if owner and self._is_a_module(owner[0]):
            whole = f"{owner[0]}.{name}"
            weight = max(weight, min(self.wording.weight_of(owner[0]), RELATED))
            is_telling = weight >= RELATED or is_compound(name)
            regex = rf"\b{literal(whole)}\b"
            yield CodeMark(regex, start - len(owner[0]), end, weight, is_telling, whole + brackets)
        elif call and name not in self.wording.declared:
            is_telling = weight >= RELATED or is_compound(name)
            yield CodeMark(rf"\.{name}{ending}", start, end, weight, is_telling, f".{name}()")
        elif name in self.names.mentioned and name not in self.wording.declared:
            is_telling = weight >= RELATED and is_compound(name)
            yield CodeMark(rf"\.{name}{ending}", start, end, weight, is_telling, f".{name}" if is_telling else "")

    def _is_a_module(self, name: str) -> bool:
        is_known = name in self.snippet.builtins or name in self.names.imported
        is_mentioned = is_compound(name) and name in self.names.mentioned
        return (is_known or is_mentioned) and name not in (*self.wording.declared, "self", "this", "cls")

    def _may_take_types(self, name: str) -> bool:
        return "ts" in self.snippet.language.extensions and is_compound(name)

    def _is_in_an_import(self, offset: int) -> bool:
        line_start = self.snippet.bare.rfind("\n", 0, offset) + 1
        return self.snippet.bare[line_start : line_start + 80].lstrip().startswith(("import ", "from "))

    def _strings(self) -> Iterator[CodeMark]:
        """Only those that are no data: a directive, or a package or an event that the rule mentions."""
        for found in _STRING.finditer(self.snippet.bare):
            text = self.snippet.code[found.start() + 1 : found.end() - 1]
            if not _PLAIN_TEXT.fullmatch(text):
                continue
            is_quoted = any(text == quotation.strip("'\"") for quotation in self.wording.quotations)
            is_an_argument = self.snippet.bare[: found.start()].endswith("(")
            weight = QUOTED if is_quoted else self.wording.weight_of(text)
            is_package = self._is_in_an_import(found.start())
            if is_quoted or (is_an_argument and weight >= RELATED):
                is_telling = is_quoted and (is_package or not text.isalpha())
                yield CodeMark(f"""['"]{literal(text)}['"]""", *found.span(), weight, is_telling, text if is_telling else "")

    def _phrases(self) -> Iterator[CodeMark]:
        """In a language of words: each keyword, each two in a row, and the names of functions and settings."""
        bare = self.snippet.bare
        reserved = {word.lower() for word in self.snippet.keywords | self.snippet.builtins}
        previous = None
        for found in re.finditer(r"(?<![\w$])[A-Za-z_]\w*", bare, re.ASCII):
            word = found[0].lower()
            weight = self.wording.weight_of(word)
            if word not in reserved:
                previous = None
                if bare.startswith("(", found.end()) and (is_compound(word) or weight >= RELATED):
                    yield CodeMark(rf"\b{word}\(", found.start(), found.end() + 1, weight, True, f"{word}()")
                elif weight >= QUOTED or (weight >= RELATED and is_compound(word)):
                    is_a_setting = is_compound(word) and not word.endswith(("_id", "_idx"))
                    if is_a_setting:
                        yield CodeMark(rf"\b{word}\b", *found.span(), weight, True, word)
                continue
            if previous and not bare[previous.end() : found.start()].strip(" "):
                first = previous[0].lower()
                if not _FILLERS.issuperset((first, word)):
                    both = max(self.wording.weight_of(one) for one in (first, word) if one not in _FILLERS)
                    regex = rf"\b{first}\s+{word}\b"
                    yield CodeMark(regex, previous.start(), found.end(), both, True, f"{first} {word}".upper())
            if word not in _FILLERS:
                yield CodeMark(rf"\b{word}\b", *found.span(), weight, True, word.upper() if weight >= QUOTED else "")
            previous = found
