"""What each agent would load at start after a sync, held against its limits and our budget."""

import posixpath
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from rulefold.agents.loading import LoadedFile, chain_sizes, loads_at_start
from rulefold.agents.sync.plan import Plan
from rulefold.base.diagnostics import Report
from rulefold.base.settings import Settings
from rulefold.base.text import plural
from rulefold.base.tokens import ENCODING, count_tokens
from rulefold.files.cache import CacheEntry, digest
from rulefold.files.project_files import ProjectFiles
from rulefold.model.agent import Agent
from rulefold.model.invocation import MANUAL_KEY


class StartCost(Struct, frozen=True):
    """The tokens that one agent loads before any work."""

    agent: str
    ours: int
    """Our blocks, and the listing of our skills."""
    total: int


def start_costs(plan: Plan, after: ProjectFiles, settings: Settings, report: Report) -> list[StartCost]:
    """Each agent's cost in the project as the sync would leave it. What passes a limit is reported."""
    if plan.homes:
        after = after.with_sources(Path(settings.skills))
    loaded = {name: loads_at_start(after.agents[name], after) for name in plan.choices.agents}
    all_texts = {name: [load.text for load in loads] for name, loads in loaded.items()}
    our_texts = {name: [_our_part(load, plan, after) for load in loads] for name, loads in loaded.items()}
    distinct = sorted({text for texts in (*all_texts.values(), *our_texts.values()) for text in texts})
    tokens = dict(zip(distinct, _counted(distinct, settings), strict=True))

    costs = []
    for name, loads in loaded.items():
        ours = sum(tokens[text] for text in our_texts[name])
        total = sum(tokens[text] for text in all_texts[name])
        costs.append(StartCost(name, ours, total))
        _check_file_sizes(after.agents[name], loads, plan, after, report)
        _check_entry_chain(after.agents[name], loads, plan, after, report)
    for cost in costs:
        listings = [tokens[load.text] for load in loaded[cost.agent] if _lists_a_copied_skill(load, plan, after)]
        _check_budgets(cost, listings, after, settings, report)
    _note_listed_manual_skills(loaded, plan, after, report)
    return costs


def _our_part(load: LoadedFile, plan: Plan, after: ProjectFiles) -> str:
    real_path = after.real(load.file) or ""
    if load.is_listing:
        return load.text if real_path in plan.files else ""
    return plan.always_on.get(real_path, "")


def _lists_a_copied_skill(load: LoadedFile, plan: Plan, after: ProjectFiles) -> bool:
    if not load.is_listing:
        return False
    skill = plan.skill_folders.get(posixpath.dirname(after.real(load.file) or ""))
    return skill is not None and not skill.rules


def _counted(texts: Sequence[str], settings: Settings) -> list[int]:
    """Token counts. They are cached, so a sync that changes none of them need not load the tokenizer."""
    entry = CacheEntry("counts", settings.skills, list[int])
    key = digest(text.encode() for text in (ENCODING, *texts))
    counts = entry.read(key)
    if counts is None:
        counts = count_tokens(texts, settings.tokenizer)
        entry.write(key, counts)
    return counts


def _check_budgets(
    cost: StartCost, copied_listings: list[int], project: ProjectFiles, settings: Settings, report: Report
) -> None:
    """The listings of copied skills cost what they would if the user copied them by hand, so they fail no sync."""
    agent, budget = project.agents[cost.agent], settings.sync.always_tokens
    at = project.at(agent.entry_files[0] if agent.entry_files else ".")
    listed = sum(copied_listings)
    share = f"{listed:,} are the listing of {plural(len(copied_listings), 'copied skill')}"
    fewer = (
        "Take fewer skills: `rulefold remove SKILL` drops one that was added, "
        "and `disable = true` under [overrides.SKILL] drops any."
    )
    if cost.ours > budget:
        message = f"{agent.name} would always load {plural(cost.ours, 'token')} of ours; the budget is {budget:,}"
        if cost.ours - listed > budget:
            report.error("over-budget", at, message, "Make some rules lazy, or raise `always_tokens` under [sync].")
        else:
            report.warning("over-budget", at, f"{message}, and {share}", fewer)
    if agent.always_tokens and cost.total > agent.always_tokens:
        message = f"{agent.name} keeps {agent.always_tokens:,} always-on tokens, and would be given {cost.total:,}"
        if cost.total - listed > agent.always_tokens:
            report.error("over-limit", at, message)
        else:
            report.warning("over-limit", at, f"{message}, of which {share}", fewer)


def _note_listed_manual_skills(
    loaded: Mapping[str, list[LoadedFile]], plan: Plan, after: ProjectFiles, report: Report
) -> None:
    """Say once which agents will offer our manual-only skills to their model all the same."""
    listed = [
        (name, load.file)
        for name, loads in loaded.items()
        for load in loads
        if load.is_manual and after.real(load.file) in plan.files
    ]
    if not listed:
        return
    agents = [after.agents[name] for name in dict.fromkeys(name for name, _file in listed)]
    files = sorted({file for _name, file in listed})
    skills = dict.fromkeys(f"`{posixpath.basename(posixpath.dirname(file))}`" for file in files)
    names = " and ".join(agent.name for agent in agents)
    message = f"`{MANUAL_KEY}` is ignored by {names}, which will still list {', '.join(skills)} for the model"
    remedies = [
        f"For {agent.name}, a skill's {agent.skill_policy.file} can say `{agent.skill_policy.setting}`."
        for agent in agents
        if agent.skill_policy
    ]
    report.note("manual-skill", after.at(files[0]), message, " ".join(remedies))


def _check_file_sizes(agent: Agent, loads: list[LoadedFile], plan: Plan, after: ProjectFiles, report: Report) -> None:
    """Report files with text of ours that the agent would cut."""
    if not agent.file_bytes:
        return
    with_our_text = [load.file for load in loads if after.real(load.file) in plan.always_on]
    native = [place.file for place in plan.placements if place.kind == "native" and agent.name in place.readers]
    for path in (*with_our_text, *native):
        size = len(after.read(path) or b"")
        if size > agent.file_bytes:
            message = f"{agent.name} cuts a file at {agent.file_bytes:,} bytes, and this one would have {size:,}"
            report.error("over-limit", after.at(path), message)


def _check_entry_chain(agent: Agent, loads: list[LoadedFile], plan: Plan, after: ProjectFiles, report: Report) -> None:
    """Report the longest chain of entry files, from the root down to a folder, if the agent would cut it.

    Any text of ours at the root pushes out as much of the user's. Without any, the sync does no harm, and goes on.
    """
    if not agent.entry_bytes:
        return
    root_files = [load.file for load in loads if not load.is_listing]
    root_bytes = sum(len(after.read(file) or b"") for file in root_files)
    sizes = chain_sizes(agent, after, root_bytes)
    deepest = max(sizes, key=lambda path: sizes[path])
    if sizes[deepest] > agent.entry_bytes:
        message = (
            f"{agent.title} would cut these instructions: "
            f"with those above, {sizes[deepest]:,} bytes pass its {agent.entry_bytes:,}"
        )
        if any(after.real(file) in plan.always_on for file in root_files):
            hint = (
                "Shorten them, make rules lazy, or sync only other agents. A skill with `compile = false` adds no text."
            )
            report.error("over-limit", after.at(deepest), message, hint)
        else:
            report.warning("over-limit", after.at(deepest), message, "Shorten them.")
