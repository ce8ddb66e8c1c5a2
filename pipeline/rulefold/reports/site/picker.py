"""data.js: what the front page's search and picker need to know. static/site.js reads it.

Selecting several rules brings in just what each of them brings in. So every closure is worked out here, and the
script only unites them. To keep the file small, a rule is named by its place in the index, and what comes with a
skill is stated once, with that skill.
"""

from collections.abc import Iterable
from functools import cached_property

from rulefold.base.formats import Record, encode_json
from rulefold.base.text import runs
from rulefold.model import layout
from rulefold.model.catalog import Entry
from rulefold.model.graph import Selection
from rulefold.model.ref import RuleRef
from rulefold.reports.measure.reads import ReadingModel


class BroughtIn(Record, frozen=True):
    """The skills and rules that come along with a choice."""

    skills: tuple[str, ...] = ()
    rules: tuple[tuple[int, int], ...] = ()
    """Runs of neighbouring rules, each as its first and last place."""


class PickerSkill(Record, frozen=True):
    name: str
    router_tokens: int
    index_tokens: int
    brings: BroughtIn
    """Its whole closure, itself included."""


class PickerRule(Record, frozen=True):
    text: str
    """In lower case, for the search."""
    page_tokens: int
    index_parts: tuple[str, ...] = ()
    """The files of a nested index that lead to it. Rules share them, and each is paid for once."""
    requires: tuple[int, ...] = ()
    """Its own edges, from which the page words its reasons."""
    review_with: tuple[int, ...] = ()
    brings: BroughtIn | None = None
    """Its closure, less what its own skill and the skills listed here bring."""


class PickerData(Record, frozen=True):
    skills: list[PickerSkill]
    rules: list[PickerRule]
    """In index order, as the page lists them."""
    index_part_tokens: dict[str, int]
    all_handbooks: int


def data_script(reader: ReadingModel) -> bytes:
    """The data as a script, since a page that is opened from disk may not fetch a JSON file."""
    return b"const DATA = " + encode_json(_PickerDataMaker(reader).data()) + b";\n"


class _PickerDataMaker:
    """Describes each skill and rule of one build."""

    def __init__(self, reader: ReadingModel) -> None:
        self.reader = reader
        self.build = reader.build
        self.catalog = reader.catalog
        self.graph = reader.graph

    def data(self) -> PickerData:
        rules = [self._rule(entry) for entry in self.catalog]
        return PickerData(
            skills=[self._skill(name) for name in self.catalog.skills],
            rules=rules,
            index_part_tokens={path: self.build.tokens(path) for rule in rules for path in rule.index_parts},
            all_handbooks=self.reader.tokens(self.reader.all_handbooks()),
        )

    @cached_property
    def _places(self) -> dict[RuleRef, int]:
        return {ref: place for place, ref in enumerate(self.catalog.rules)}

    @cached_property
    def _closure_of_skill(self) -> dict[str, Selection]:
        return {name: self.graph.select(skills=[name]) for name in self.catalog.skills}

    def _skill(self, name: str) -> PickerSkill:
        selection = self._closure_of_skill[name]
        return PickerSkill(
            name=name,
            router_tokens=self.build.tokens(layout.in_skill(name, layout.ROUTER)),
            index_tokens=self.build.tokens(layout.in_skill(name, layout.INDEX)),
            brings=self._brought_in(selection.skills, selection.rules),
        )

    def _rule(self, entry: Entry) -> PickerRule:
        parts = self.catalog.skills[entry.skill].parts_leading_to([entry])
        required = [node for node in self.graph.brought_by(entry.ref) if isinstance(node, RuleRef)]
        return PickerRule(
            text=" ".join(self.build.rules[entry.ref].body.lines).lower(),
            page_tokens=self.reader.tokens(self.reader.pages([entry.ref])),
            index_parts=tuple(layout.in_skill(entry.skill, part.file) for part in parts),
            requires=tuple(self._places[ref] for ref in required),
            review_with=tuple(self._places[ref] for ref in entry.review_with),
            brings=self._brought_beyond_skills(entry) if required else None,
        )

    def _brought_beyond_skills(self, entry: Entry) -> BroughtIn:
        """The further skills that a rule activates, and the rules that no active skill brings in anyway."""
        selection = self.graph.select([entry.ref])
        with_own_skill = self._closure_of_skill[entry.skill].skills
        further_skills = [name for name in selection.skills if name not in with_own_skill]
        with_skills = {ref for name in selection.skills for ref in self._closure_of_skill[name].rules}
        further_rules = [ref for ref in selection.rules if ref not in with_skills]
        return self._brought_in(further_skills, further_rules)

    def _brought_in(self, skills: Iterable[str], rules: Iterable[RuleRef]) -> BroughtIn:
        places = [self._places[ref] for ref in rules]
        return BroughtIn(tuple(skills), tuple((run[0], run[-1]) for run in runs(places)))
