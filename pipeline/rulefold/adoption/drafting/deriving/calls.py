"""The marks of an example in any language but SQL: its calls, tags, keywords and declarations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rulefold.adoption.drafting.deriving.mark import CodeMark, literal
from rulefold.adoption.drafting.deriving.names import (
    IN_PROSE,
    QUOTED,
    RELATED,
    SUBJECT,
    UNMENTIONED,
    KnownNames,
    RuleWording,
    first_part,
    is_compound,
)
from rulefold.adoption.drafting.deriving.snippets import Snippet

_NAME = re.compile(r"(?<![\w$-])[A-Za-z_]\w*(?:-[a-z]\w*)*", re.ASCII)
_CALL_START = re.compile(r"(?:<[^()\n]{1,60}>)?\(")
_STRING = re.compile(r"""(['"])\0+\1""")
_OPERATOR = re.compile(r"&&|\+=|\|\|")
_DECLARATION = re.compile(r"(?m)^(?P<indent>[ \t]*)(?P<keywords>(?:[a-z]+ ){1,4})(?P<name>\w+)")
_DECLARING = ("const", "let", "var", "function", "def", "class", "fn", "func", "fun")
_VISIBILITY = ("export", "default", "public", "private", "pub")
_STEM = re.compile(r"[a-z]+[A-Z][a-z]+(?=[A-Z])|[a-z]{4,}(?=[A-Z])")
_PRINTING = ("log", "print", "println", "Println")  # how an example shows a value
_AFTER_A_KEY = re.compile(r"[\])]?=[^=>]|:")
_SHORT_NAME = 3
_LEAST_WEIGHT = 0.2
_PLAIN_TEXT = re.compile(r"[@\w][\w ./@-]{2,40}", re.ASCII)
# Keywords that give code its structure in most languages. The others, such as `const`, are on every line.
_STRUCTURE = frozenset(
    "await for in if while try catch except finally yield throw raise with lambda global defer go panic switch".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class MarkFinder:
    """Finds the marks of one example."""

    snippet: Snippet
    wording: RuleWording
    names: KnownNames

    def marks(self) -> list[CodeMark]:
        found = [mark for name in _NAME.finditer(self.snippet.bare) for mark in self._of_name(name)]
        return [*found, *self._strings(), *self._declarations(), *self._operators()]

    def _operators(self) -> Iterator[CodeMark]:
        for operator in _OPERATOR.finditer(self.snippet.bare):
            is_quoted = any(operator[0] in quotation for quotation in self.wording.quotations)
            if is_quoted or operator[0] != "||":
                yield CodeMark(literal(operator[0]), *operator.span(), QUOTED if is_quoted else UNMENTIONED, False)

    def _declarations(self) -> Iterator[CodeMark]:
        """A declaration's keywords and the form of its name say what kind of thing it is, whatever it is called."""
        for found in _DECLARATION.finditer(self.snippet.bare):
            words = [word for word in found["keywords"].split() if word not in _VISIBILITY]
            if not words or not self.snippet.keywords.issuperset(words) or words[-1] not in _DECLARING:
                continue
            keywords, name, span = " ".join(words), found["name"], (found.start("keywords"), found.end())
            is_capitalised = name[0].isupper() and not name.isupper()
            if name.startswith("__") and name.endswith("__"):
                yield CodeMark(rf"\b{words[-1]} {name}\b", *span, RELATED, True)
            elif found["indent"] and is_capitalised:
                yield CodeMark(r"^[ \t]+(?:const|function|class) [A-Z][a-z]", *span, RELATED, True)
            elif len(words) > 1 and name[0].isupper():
                yield CodeMark(rf"\b{keywords} [A-Z]{'[a-z]' if is_capitalised else '{2}'}", *span, RELATED, True)
            elif not found["indent"] and words[-1] in ("let", "var"):
                yield CodeMark(rf"^{keywords} \w", *span, UNMENTIONED, True)

    def _of_name(self, found: re.Match[str]) -> Iterator[CodeMark]:
        """What a name is follows from what stands before and after it."""
        name, (start, end) = found[0], found.span()
        before = self.snippet.bare[max(start - 20, 0) : start]
        call = _CALL_START.match(self.snippet.bare, end)
        weight = self._weight_of(name)

        if self._is_in_an_import(start) or before.endswith("</") or (name in _PRINTING and weight < QUOTED):
            return
        if before.endswith(".") and not before.endswith("..."):
            yield from self._of_member(found, call)
        elif name in self.snippet.keywords and name in _STRUCTURE:
            yield CodeMark(rf"\b{name}\b", start, end, _LEAST_WEIGHT if name in ("if", "in") else weight, False)
        elif name in self.snippet.keywords and (not call or weight < QUOTED or name in _DECLARING):
            return
        elif before.endswith("@") and name not in self.wording.declared:
            yield CodeMark(rf"@{name}\b", start - 1, end, weight, True, f"@{name}")
        elif re.search(r"(?<!\w)<$", before):
            yield from self._of_tag(name, start - 1, end)
        elif call and self._is_public(name):
            regex = rf"\b{self._widened(name)}" + ("[(<]" if self._may_take_types(name) else r"\(")
            is_telling = weight >= QUOTED or is_compound(name)
            yield CodeMark(regex, start, call.end(), weight, is_telling, f"{name}()", may_be_the_fault=True)
        elif call and not before.rstrip(" ").endswith(_DECLARING):
            yield from self._of_invented_call(name, start, call.end())
        elif name not in self.wording.declared:
            yield from self._of_key_or_value(name, start, end)

    def _of_tag(self, name: str, start: int, end: int) -> Iterator[CodeMark]:
        """A library's component, or an element that the rule is about."""
        weight = self._weight_of(name)
        if (name[0].isupper() and self._is_public(name)) or (name.islower() and weight == SUBJECT):
            yield CodeMark(rf"<{name}\b", start, end, weight, weight >= RELATED or is_compound(name), f"<{name}>")

    def _of_key_or_value(self, name: str, start: int, end: int) -> Iterator[CodeMark]:
        """An attribute, an option, a type or a constant. Most are the example's own, so the rule must speak of it."""
        weight = self._weight_of(name)
        following = self.snippet.bare[end : end + 3]
        is_distinct = is_compound(name) or "-" in name
        if _AFTER_A_KEY.match(following):
            if "-" in name or (is_distinct and weight >= RELATED):
                yield CodeMark(rf"\b{name}\b", start, end, weight, True, name)
            elif name in self.wording.quoted and len(name) > _SHORT_NAME and name not in self.snippet.builtins:
                yield CodeMark(rf"\b{name}{literal(following[0])}", start, end + 1, weight, False)
        elif weight >= QUOTED and self._is_public(name):
            is_a_type = name[0].isupper() and len(name) > _SHORT_NAME and not following.startswith(".")
            if is_distinct or is_a_type:
                yield CodeMark(rf"\b{name}\b", start, end, weight, is_distinct, name)

    def _of_invented_call(self, name: str, start: int, end: int) -> Iterator[CodeMark]:
        """Other code has other names, but may share a word with this one: its first, or one that the rule is about."""
        opening = first_part(name)
        if not opening:
            return
        related = self.wording.related_parts(name)
        if opening in self.names.families:
            yield CodeMark(rf"\b{opening}[A-Z]\w*\(", start, end, RELATED if opening in related else UNMENTIONED, False)
        elif opening in related:
            yield CodeMark(rf"\b{opening}[A-Z]\w*\(", start, end, RELATED, True)
        if related and related[-1] != opening and name.endswith(related[-1]):
            yield CodeMark(rf"{related[-1]}\(", end - len(related[-1]) - 1, end, RELATED, True)

    def _of_member(self, found: re.Match[str], call: re.Match[str] | None) -> Iterator[CodeMark]:
        """A method or a property. A plain word keeps its owner, where that is no variable of the example's."""
        name = found[0]
        start, end = found.start() - 1, call.end() if call else found.end()
        weight = self.wording.weight_of(name)
        owner = re.search(r"(?<![\w.])[A-Za-z]\w*$", self.snippet.bare[max(start - 40, 0) : start])
        if owner and self._is_a_module(owner[0]) and not (call and is_compound(name)):
            whole = f"{owner[0]}.{name}"
            weight = max(weight, min(self.wording.weight_of(owner[0]), RELATED))
            is_telling = weight >= RELATED or is_compound(name)
            shown = f"{whole}()" if call else whole
            start -= len(owner[0])
            yield CodeMark(rf"\b{literal(whole)}\b", start, end, weight, is_telling, shown, may_be_the_fault=True)
        elif call and (weight >= QUOTED or name not in self.wording.declared):
            regex = rf"\.{self._widened(name)}\("
            is_telling = weight >= RELATED or is_compound(name)
            yield CodeMark(regex, start, end, weight, is_telling, f".{name}()", may_be_the_fault=True)
        elif name not in self.wording.declared and self._is_a_known_property(name):
            if is_compound(name):
                yield CodeMark(rf"\.{name}\b", start, end, weight, True, f".{name}")
            else:  # it may well be a field of the example's own data
                yield CodeMark(rf"\.{name}\b", start, end, UNMENTIONED, False)

    def _is_a_known_property(self, name: str) -> bool:
        weight = self.wording.weight_of(name)
        is_spoken_of = weight > UNMENTIONED or self.names.mentioned[name] > 0
        return weight >= QUOTED or (is_spoken_of and len(name) > _SHORT_NAME + 1)

    def _weight_of(self, name: str) -> float:
        weight = self.wording.weight_of(name)
        return max(weight, IN_PROSE) if name in self.names.imported else weight

    def _is_public(self, name: str) -> bool:
        return self.names.is_public(name, self.snippet, self.wording)

    def _widened(self, name: str) -> str:
        """A name that no rule mentions stands for its relatives, as `toLocaleString` does for `toLocaleDateString`."""
        is_known = self.names.mentioned[name] or name in self.snippet.builtins or self.wording.related_parts(name)
        stem = None if is_known else _STEM.match(name)
        return rf"{stem[0]}[A-Z]\w*" if stem else name

    def _is_a_module(self, name: str) -> bool:
        is_known = name in self.snippet.builtins or name in self.names.imported or name in self.names.packages
        is_mentioned = is_compound(name) and self.names.mentioned[name] > 0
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
            is_telling = is_quoted and (is_package or not text.isalpha())
            if is_telling or (is_an_argument and weight == SUBJECT):
                regex = f"""['"]{literal(text)}['"]"""
                yield CodeMark(regex, *found.span(), weight, is_telling, text if is_telling else "")
