"""An example's code without its comments and strings, and with what the tokenizer knows of its words."""

import re
from collections import Counter
from dataclasses import dataclass

from pygments.token import Comment, Keyword, Name, Operator, String  # type: ignore[import-untyped]

from rulefold.adoption.drafting.languages import ExampleLanguage, language_named
from rulefold.base.settings import Examples
from rulefold.compiler.parse.example_code import example_code
from rulefold.markdown.labels import vocabulary
from rulefold.model.rule import Rule
from rulefold.model.skill import Skill

_LONGEST_EXAMPLE = 6_000  # characters; what follows them is not read
_MOST_EXAMPLES = 20
_IN_A_STRING = "\0"
_ALL_BUT_QUOTES = re.compile(r"""[^'"`\n]""")


@dataclass(frozen=True)
class Snippet:
    """One example of a rule."""

    verdict: str
    language: ExampleLanguage
    code: str
    bare: str
    """The code, with each character of a comment as a space, and each one inside a string as a NUL."""
    keywords: frozenset[str]
    builtins: frozenset[str]


def snippets_of_skill(skill: Skill, examples: Examples) -> dict[Rule, list[Snippet]]:
    """A fence that names no language is taken to hold the skill's usual one."""
    fences = Counter(block.language.lower() for rule in skill.rules for block in rule.body.blocks if block.language)
    usual = fences.most_common(1)[0][0] if fences else ""
    snippets: dict[Rule, list[Snippet]] = {}
    for rule in skill.rules:
        snippets[rule] = []
        for example in example_code(rule, examples)[:_MOST_EXAMPLES]:
            if language := language_named(example.language or usual):
                parts = _by_verdict(example.code[:_LONGEST_EXAMPLE], example.verdict, examples)
                snippets[rule] += [_snippet(code, verdict, language) for code, verdict in parts]
    return snippets


def _by_verdict(code: str, verdict: str, examples: Examples) -> list[tuple[str, str]]:
    """A block without a label may hold both kinds of code, each below a comment such as `// bad`."""
    if verdict:
        return [(code, verdict)]
    parts: list[tuple[str, str]] = []
    start = 0
    for comment in vocabulary(examples).verdict_in_code.finditer(code):
        line_start = code.rfind("\n", 0, comment.end()) + 1
        parts.append((code[start:line_start], verdict))
        start, verdict = line_start, "bad" if comment.lastgroup else "good"
    parts.append((code[start:], verdict))
    return [part for part in parts if part[0].strip()]


def _snippet(code: str, verdict: str, language: ExampleLanguage) -> Snippet:
    pieces, keywords, builtins = [], set(), set()
    for _offset, kind, text in language.lexer.get_tokens_unprocessed(f"{code}\n"):
        if kind in Comment and kind not in Comment.Preproc:
            text = re.sub(".", " ", text)
        elif kind in String and kind not in String.Affix and kind not in String.Symbol:
            text = _ALL_BUT_QUOTES.sub(_IN_A_STRING, text)
        elif kind in Keyword or kind in Operator.Word:
            keywords.update(text.split())
        elif kind in Name.Builtin or kind in Name.Exception:
            builtins.update(text.split())
        pieces.append(text)
    return Snippet(verdict, language, code, "".join(pieces), frozenset(keywords), frozenset(builtins))
