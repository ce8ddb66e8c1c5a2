"""Tell the names that other code uses too from those that an example made up, and say how much a rule is about each."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rulefold.adoption.drafting.deriving.snippets import Snippet
from rulefold.base.words import terms
from rulefold.model.rule import Rule

_WORD = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_IN_BACKTICKS = re.compile(r"`([^`\n]{2,80})`")
_ADDRESS = re.compile(r"\]\([^)\n]*\)|https?://\S+")
_COMPOUND = re.compile(r"[a-z][A-Z]|[A-Za-z]_[A-Za-z]|[A-Z]{2}[a-z]{2}")
_FIRST_PART = re.compile(r"[a-z]{2,}(?=[A-Z])")
_DECLARED = re.compile(
    r"""(?x)
      \b(?:const|let|var|val|function|def|fn|func|fun|class|struct|interface|type|enum|trait|module)\ +(\w+)
    | \b(?:const|let|var)\ *[\[{]([^=\n]{1,200})[\]}]\ *=
    | (?m:^)[\ \t]*(\w+)\ :?=\ 
    """
)
_IMPORTED = re.compile(
    r"""(?mx)
      ^[\ \t]*import\s+([^'";]{1,300}?)\s+from\s+['"](?![.~]|@/)
    | ^[\ \t]*from\ +\w[\w.]*\ +import\ +(.+)
    | ^[\ \t]*(?:import|use|using)\ +([\w.:]+);?$
    """
)
_FEWEST_IN_A_FAMILY = 6

# How likely it is that a name stands in other code that the rule is about.
SUBJECT = 1.0
QUOTED = 0.8
RELATED = 0.6
UNMENTIONED = 0.35


def is_compound(name: str) -> bool:
    """Whether a name is made of several words, and so is unlikely to mean something else in other code."""
    return _COMPOUND.search(name) is not None


@dataclass(frozen=True)
class RuleWording:
    """What one rule says outside its examples."""

    subject: frozenset[str]
    """The words of its title and tags, in lower case."""
    subject_terms: frozenset[str]
    quotations: tuple[str, ...]
    """What it puts in backticks."""
    quoted: frozenset[str]
    """The names there, and the compound ones in its prose."""
    declared: frozenset[str]
    """The names that its examples define."""

    @classmethod
    def of(cls, rule: Rule, snippets: Sequence[Snippet]) -> "RuleWording":
        blocks = [block.text for block in rule.body.blocks if block.kind != "code"]
        prose = _ADDRESS.sub(" ", "\n".join([rule.title, *blocks]))
        subject = " ".join([rule.title, *rule.tags, *(tag.replace("-", "_") for tag in rule.tags)])
        quotations = tuple(dict.fromkeys(_IN_BACKTICKS.findall(prose)))
        return cls(
            subject=frozenset(_WORD.findall(subject.lower())),
            subject_terms=frozenset(terms(f"{subject} {rule.id}".replace("_", " "))),
            quotations=quotations,
            quoted=frozenset([*_WORD.findall(" ".join(quotations)), *filter(is_compound, _WORD.findall(prose))]),
            declared=frozenset(name for snippet in snippets for name in _names_found(_DECLARED, snippet.bare)),
        )

    def weight_of(self, name: str) -> float:
        if name.lower() in self.subject:
            return SUBJECT
        if name in self.quoted or name.upper() in self.quoted:
            return QUOTED
        if not self.subject_terms.isdisjoint(terms(name.replace("_", " "), split_identifiers=True)):
            return RELATED
        return UNMENTIONED


@dataclass(frozen=True)
class SkillNames:
    """What all the rules of a skill show of names."""

    imported: frozenset[str]
    """From packages, and not from the examples' own modules."""
    mentioned: frozenset[str]
    families: frozenset[str]
    """First parts that many called names share, such as `set` in `setQuery`. Other code has them too."""

    @classmethod
    def of(cls, snippets: Mapping[Rule, Sequence[Snippet]], wordings: Mapping[Rule, RuleWording]) -> "SkillNames":
        imported: set[str] = set()
        by_first_part = defaultdict(set)
        for snippet in (snippet for of_rule in snippets.values() for snippet in of_rule):
            imported.update(_names_found(_IMPORTED, snippet.code))
            for name in re.findall(r"(?<![\w.])(\w+)\(", snippet.bare):
                by_first_part[first_part(name)].add(name)

        mentioned: set[str] = set()
        for rule, wording in wordings.items():
            mentioned.update(wording.quoted.union(filter(is_compound, rule.tags)) - wording.declared)
        families = {part for part, names in by_first_part.items() if part and len(names) >= _FEWEST_IN_A_FAMILY}
        return cls(frozenset(imported), frozenset(mentioned), frozenset(families))

    def is_public(self, name: str, snippet: Snippet, wording: RuleWording) -> bool:
        """Whether a name that stands by itself belongs to the language or to a library."""
        if name in wording.declared:
            return False
        is_in_subject = name.lower() in wording.subject
        return is_in_subject or name in snippet.builtins or name in self.imported or name in self.mentioned


def first_part(name: str) -> str:
    """The `set` of `setQuery`. It is empty for a name of any other form."""
    found = _FIRST_PART.match(name)
    return found[0] if found else ""


def _names_found(pattern: re.Pattern[str], code: str) -> list[str]:
    return [name for groups in pattern.findall(code) for name in _WORD.findall(" ".join(groups))]
