"""Check a plan that a person edited or an agent wrote. Both are held to the same terms."""

import re
from collections.abc import Iterator

from rulefold.adoption.planning.documents import described_folder, why_guarded
from rulefold.adoption.planning.instructions import Instructions
from rulefold.adoption.planning.items import PlanItem
from rulefold.adoption.planning.plan import STAY, AdoptionPlan, ItemDecision
from rulefold.adoption.planning.plan_file import PlanFile, excerpt
from rulefold.base import globs
from rulefold.base.commands import check_command
from rulefold.base.diagnostics import Report, did_you_mean, failure
from rulefold.base.text import one_line, runs, slug
from rulefold.base.words import terms
from rulefold.files.project_files import ProjectFiles
from rulefold.model.topic import Triggers

CONDITION_CHARS = 200
_ITEM_RANGE = re.compile(r"([0-9]{1,9})(?: *- *([0-9]{1,9}))?")
# With only these words, a condition or a phrase says nothing that an agent could see in a request or a change.
_VAGUE_TERMS = frozenset(
    terms("""always anything any all every whenever when if as need needed necessary relevant appropriate applicable
    apply useful helpful important required unsure doubt seem feel think might may sometimes usually general generally
    best practice practices rule rules guideline guidelines information context detail more work working write writing
    edit editing change changing make making do doing task code coding file files project repository repo time other
    misc miscellaneous topic related""")
)


def checked_plan(file: PlanFile, instructions: Instructions) -> AdoptionPlan:
    """The plan in a file. Raises RulefoldError with all that is wrong with it."""
    if file.written.basis != instructions.basis:
        message = "this plan was written for other text, or for other agents"
        hint = "Use the same --agent as when it was made. If the instructions have changed since, make a new plan."
        raise failure("stale-plan", file.at("basis"), message, hint)

    report = Report()
    topics = {name: written.triggers() for name, written in file.written.topics.items()}
    plan = AdoptionPlan(topics, _decisions(file, instructions, report)).keeping({})
    for name, triggers in plan.topics.items():
        at = file.at(rf"\[topics\.[\"']?{re.escape(name)}[\"']?\]")
        if name == STAY or name != slug(name):
            report.error("bad-plan", at, f"`{name}` cannot name a topic", "Use lower-case words with hyphens.")
        for problem in _trigger_problems(triggers, instructions.project):
            report.error("bad-plan", at, f"the topic `{name}`: {problem}")
    report.raise_errors()
    return plan


def needing_approval(plan: AdoptionPlan, instructions: Instructions) -> list[PlanItem]:
    """The prohibitions and everyday commands that a plan moves. A folder's document may go behind that folder."""
    guarded = []
    for item in instructions.items:
        triggers = plan.topics.get(plan.decisions[item.number].to)
        if triggers is None or not why_guarded(item):
            continue
        if not (described_folder(item, instructions.project) and globs.matches(triggers.paths, item.document)):
            guarded.append(item)
    return guarded


def _decisions(file: PlanFile, instructions: Instructions, report: Report) -> dict[int, ItemDecision]:
    """Every item must be placed exactly once."""
    decisions: dict[int, ItemDecision] = {}
    count = len(instructions.items)
    for key, written in file.written.items.items():
        at = file.at(rf"[\"']?{re.escape(key)}[\"']? *=")
        numbers = _numbers(key)
        if not numbers or numbers[0] < 1 or numbers[-1] > count:
            report.error("bad-plan", at, f"`{key}` is no item; they are numbered from 1 to {count}")
            continue
        if twice := [number for number in numbers if number in decisions]:
            report.error("bad-plan", at, f"these items are placed twice: {_listed(twice)}")
        decision = ItemDecision(STAY if written.to.lower() == STAY else written.to, one_line(written.why))
        decisions.update(dict.fromkeys(numbers, decision._replace(why=decision.why or "the plan says so")))
        if decision.to == STAY:
            continue
        if decision.to not in file.written.topics:
            suggestion = did_you_mean(decision.to, [STAY, *file.written.topics])
            report.error("bad-plan", at, f"there is no topic `{decision.to}`{suggestion}")
        for item in instructions.items[numbers.start - 1 : numbers.stop - 1]:
            if item.fixed:
                report.error("bad-plan", at, f"item {item.number} cannot move, since {item.fixed}: {excerpt(item)}")

    if missing := [number for number in range(1, count + 1) if number not in decisions]:
        report.error("bad-plan", file.at(r"\[items\]"), f"these items are not placed: {_listed(missing)}")
    return decisions


def _numbers(key: str) -> range:
    found = _ITEM_RANGE.fullmatch(key.strip())
    return range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)


def _listed(numbers: list[int]) -> str:
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs(numbers))


def _trigger_problems(triggers: Triggers, project: ProjectFiles) -> Iterator[str]:
    if triggers == Triggers():
        yield "nothing says when it applies; give it `paths`, `whenCommand`, `intent` or `appliesWhen`"
    yield from _path_problems(triggers.paths, project)
    for command in triggers.commands:
        try:
            check_command(command)
        except ValueError as error:
            yield f"the command `{command}` cannot be matched: {error}"
    for phrase in triggers.intent:
        if _is_vague(phrase):
            yield f'any request might say "{phrase}"'
    for text in (*triggers.commands, *triggers.intent):
        if "," in text:
            yield f"`{text}` holds a comma; make it several entries of the list"
    if triggers.condition and _is_vague(triggers.condition):
        yield f'the condition "{triggers.condition}" names nothing that an agent can see in a request or a change'
    elif triggers.condition and len(triggers.condition.split()) == 1 and triggers.condition.isascii():
        yield f'the condition "{triggers.condition}" is only a name; say what the agent is doing when it applies'
    if len(triggers.condition) > CONDITION_CHARS:
        yield f"its condition has more than {CONDITION_CHARS} characters"


def _path_problems(paths: tuple[str, ...], project: ProjectFiles) -> Iterator[str]:
    for glob in paths:
        try:
            globs.check(glob)
        except ValueError as error:
            yield f"the glob `{glob}` cannot be used: {error}"
            return
        if globs.split_outside_braces(glob) != [glob]:
            yield f"`{glob}` holds a comma; make it several entries of the list"
        elif not glob.startswith("!") and not globs.matches_any([glob], project.paths):
            yield f"the glob `{glob}` matches no file"
    if any(glob.startswith("!") for glob in paths) and not globs.matches_any(paths, project.paths):
        yield "its `paths` exclude every file"


def _is_vague(text: str) -> bool:
    return _VAGUE_TERMS.issuperset(terms(text))
