"""Tell the names that other code uses too from those that an example made up, and say how much a rule is about each."""

import re
from collections import Counter, defaultdict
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
    | \bfunc\ \((\w+)[^)\n]*\)\ (\w+)
    | (?m:^)[\ \t]*(\w+(?:,\ \w+)?)[ ]:?=[ ]
    """
)
_PACKAGE = re.compile(r"(?<![\w.])([a-z]{2,})\.[A-Z][a-z]")
_PARAMETERS = re.compile(r"\b(?:function|def|fn|func|fun)\b *\w*\(([^)]{1,300})\)")
_DECLARED_IN_SQL = re.compile(
    r"""(?ix)
      \b(?:table|index|policy|prepare|function|view|into|references|constraint|role)\s+(?!if\b|on\b)(?:\w+\.)?(\w+)
    | \b(?:where|and|update\s+\w+\s+set|update\s+set)\s+(?:\w+\.)?(\w+)\s*(?:[=<>@-]|i?like\b|is\b)
    | ,\s*(\w+)\ *=
    | [(,]\s*(\w+)(?=\ +(?:text|\w*int\w*|\w*char|\w*serial|uuid|jsonb?|bool\w*|time\w*|date|numeric)\b|\s*[,)])
    """
)
_IMPORTED = re.compile(
    r"""(?mx)
      ^[\ \t]*import\s+([^'";]{1,300}?)\s+from\s+['"](?![.~]|@/)
    | ^[\ \t]*from\ +\w[\w.]*\ +import\ +(.+)
    | ^[\ \t]*(?:import|use|using)\ +([\w.:]+);?$
    """
)
_PART = re.compile(r"[A-Z][a-z]{2,}|[a-z]{3,}|[A-Z]{3,}(?![a-z])")
_SHORT_WORD = 9
_FEWEST_IN_A_FAMILY = 6
_FEWEST_IMPORTED_IN_A_FAMILY = 3

# How likely it is that a name stands in other code that the rule is about.
SUBJECT = 1.0
QUOTED = 0.8
RELATED = 0.6
IN_PROSE = 0.45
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
    prose_terms: frozenset[str]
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
            prose_terms=frozenset(terms(prose)),
            declared=frozenset(name for snippet in snippets for name in _declared_in(snippet)),
        )

    def weight_of(self, name: str) -> float:
        if name.lower() in self.subject:
            return SUBJECT
        if name in self.quoted or name.upper() in self.quoted:
            return QUOTED
        if any(len(word) > _SHORT_WORD and name.lower().endswith(word) for word in self.subject):
            return QUOTED
        if self.related_parts(name):
            return RELATED
        return UNMENTIONED if self.prose_terms.isdisjoint(terms(name)) else IN_PROSE

    def related_parts(self, name: str) -> list[str]:
        """The words of a name that the rule's title, tags or id have too, in some form."""
        return [part for part in parts_of(name) if not self.subject_terms.isdisjoint(terms(part))]


@dataclass(frozen=True)
class KnownNames:
    """What all the rules of a skill show of names."""

    imported: frozenset[str]
    """From packages, and not from the examples' own modules."""
    packages: frozenset[str]
    """Those that examples use without importing them, such as `fmt` in `fmt.Sprint`."""
    mentioned: Counter[str]
    """How many rules quote each name."""
    families: frozenset[str]
    """First parts that many called names share, such as `set` in `setQuery`. Other code has them too."""
    public_families: frozenset[str]
    """Those of them that libraries use, such as `use` in `useQuery`."""

    @classmethod
    def of(cls, snippets: Mapping[Rule, Sequence[Snippet]], wordings: Mapping[Rule, RuleWording]) -> "KnownNames":
        imported: set[str] = set()
        by_first_part = defaultdict(set)
        for snippet in (snippet for of_rule in snippets.values() for snippet in of_rule):
            imported.update(_names_found(_IMPORTED, snippet.code))
            for name in re.findall(r"(?<![\w.])(\w+)\(", snippet.bare):
                by_first_part[first_part(name)].add(name)

        mentioned: Counter[str] = Counter()
        for rule, wording in wordings.items():
            mentioned.update(wording.quoted.union(filter(is_compound, rule.tags)) - wording.declared)
        families = {part for part, names in by_first_part.items() if part and len(names) >= _FEWEST_IN_A_FAMILY}
        public = {part for part in families if len(by_first_part[part] & imported) >= _FEWEST_IMPORTED_IN_A_FAMILY}
        return cls(
            frozenset(imported), _packages(snippets, wordings), mentioned, frozenset(families), frozenset(public)
        )

    def is_public(self, name: str, snippet: Snippet, wording: RuleWording) -> bool:
        """Whether a name that stands by itself belongs to the language or to a library."""
        if name in wording.declared:
            return False
        if name in snippet.builtins or name in self.imported or name.lower() in wording.subject:
            return True
        if first_part(name) in self.families:
            return first_part(name) in self.public_families
        # Prose also quotes an example's own variables, but then seldom in three rules.
        is_a_variable = not re.search(rf"\b{name}(?:[(<.]|=[^=])", snippet.bare) and name[0].islower()
        return self.mentioned[name] > (2 if is_a_variable and len(wording.related_parts(name)) < 2 else 0)


def parts_of(name: str) -> list[str]:
    """The words of a name, without those of two letters."""
    return _PART.findall(name)


def first_part(name: str) -> str:
    """The `set` of `setQuery`. It is empty for a name of any other form."""
    found = _FIRST_PART.match(name)
    return found[0] if found else ""


def _packages(snippets: Mapping[Rule, Sequence[Snippet]], wordings: Mapping[Rule, RuleWording]) -> frozenset[str]:
    """The names before a capitalised member that no rule's examples define."""
    owners = {name for of_rule in snippets.values() for one in of_rule for name in _PACKAGE.findall(one.bare)}
    return frozenset(owners.difference(*(wording.declared for wording in wordings.values())))


def _declared_in(snippet: Snippet) -> list[str]:
    if snippet.language.is_made_of_words:
        return [name.lower() for name in _names_found(_DECLARED_IN_SQL, snippet.bare)]
    parameters = [name for name in _names_found(_PARAMETERS, snippet.bare) if name[0].islower()]
    return [*_names_found(_DECLARED, snippet.bare), *(name for name in parameters if name not in snippet.builtins)]


def _names_found(pattern: re.Pattern[str], code: str) -> list[str]:
    return [name for found in pattern.finditer(code) for name in _WORD.findall(" ".join(found.groups("")))]
