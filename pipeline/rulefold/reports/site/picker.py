"""What the picker needs to know, which scripts/selection.js reads.

The graph says what each rule or skill brings in, and `measure`'s reading model says which files it makes an agent
read. The script only follows those edges and adds up those files, each once. A file is named by its place in a list.
"""

from collections.abc import Iterable

from rulefold.base.formats import Record
from rulefold.model import layout
from rulefold.model.catalog import Entry
from rulefold.model.graph import Node, Selection
from rulefold.model.ref import RuleRef
from rulefold.reports.measure.reads import ReadingModel


class PickerSkill(Record, frozen=True):
    name: str
    brings: list[Node]
    """What comes with it in one step."""
    reason: str
    """Why a rule is selected, if this brought it in."""
    reads: list[int]
    """What an agent reads once it is active."""
    router: int
    """Which is read only if the task starts from this skill."""
    handbooks: list[int]
    """What "all handbooks" also means while it is active."""


class PickerRule(Record, frozen=True):
    """A rule, with fields like those of a skill."""

    name: RuleRef
    brings: list[Node]
    reason: str
    reads: list[int]
    review_with: tuple[RuleRef, ...]
    applies_when: str
    impact: str
    tags: tuple[str, ...]
    page_tokens: int
    disabled: bool = False


class PickerData(Record, frozen=True):
    skills: list[PickerSkill]
    rules: list[PickerRule]
    """In index order."""
    all_handbooks: list[int]
    file_tokens: list[int]
    reason_when_asked_for: str


def picker_data(reader: ReadingModel) -> PickerData:
    places: dict[str, int] = {}

    def files(paths: Iterable[str]) -> list[int]:
        return [places.setdefault(path, len(places)) for path in paths]

    def indexes(skill: str, *rules: RuleRef) -> list[str]:
        return reader.indexes(Selection((skill,), rules, causes={}, review={}))

    def of_skill(name: str) -> PickerSkill:
        [router] = files([layout.in_skill(name, layout.ROUTER)])
        return PickerSkill(
            name=name,
            brings=reader.graph.brought_by(name),
            reason=reader.graph.reason(name),
            reads=files(indexes(name)),
            router=router,
            handbooks=files(reader.handbooks([name])),
        )

    def of_rule(entry: Entry) -> PickerRule:
        pages = reader.pages([entry.ref])
        return PickerRule(
            name=entry.ref,
            brings=reader.graph.brought_by(entry.ref),
            reason=reader.graph.reason(entry.ref),
            reads=files([*indexes(entry.skill, entry.ref), *pages]),
            review_with=entry.review_with,
            applies_when=entry.applies_when,
            impact=entry.impact,
            tags=entry.tags,
            page_tokens=reader.tokens(pages),
            disabled=entry.disabled,
        )

    skills = [of_skill(name) for name in reader.catalog.skills]
    rules = [of_rule(entry) for entry in reader.catalog]
    all_handbooks = files(reader.all_handbooks())
    file_tokens = [reader.build.tokens(path) for path in places]
    return PickerData(skills, rules, all_handbooks, file_tokens, reader.graph.reason(None))
