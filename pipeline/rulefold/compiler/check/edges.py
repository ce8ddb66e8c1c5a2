"""Ids, companions and edges."""

from collections.abc import Iterator, Sequence

from rulefold.base.diagnostics import Position, Report, did_you_mean
from rulefold.model.rule import Rule
from rulefold.model.skill import Skill, reachable_skills

_SUGGESTIONS = 100  # each one scans every id


def check_edges(skills: Sequence[Skill], report: Report) -> None:
    # A file that failed to parse still exists, and edges to it are not at fault.
    is_complete = not report.failed
    routed = {skill.name: skill for skill in skills if skill.rules}
    refs = {rule.ref for skill in skills for rule in skill.rules}
    unparsed = {found.file.rpartition("/")[2] for found in report.diagnostics if found.severity == "error"}
    crossings: list[tuple[str, str, Position]] = []
    unknown = 0
    for skill in routed.values():
        _check_ids(skill, report)
        if is_complete:
            _check_companions(skill, routed, report)
        for rule in skill.rules:
            for ref, at in _targets(skill, rule, report):
                if ref in refs:
                    if not ref.startswith(f"{skill.name}/"):
                        crossings.append((skill.name, ref, at))
                elif not any(name.endswith(f"{ref.rpartition('/')[2]}.md") for name in unparsed):
                    unknown += 1
                    others = refs - {rule.ref} if unknown <= _SUGGESTIONS else ()
                    known = (other.removeprefix(f"{skill.name}/") for other in others)
                    target = ref.removeprefix(f"{skill.name}/")
                    report.error("unknown-target", at, f"there is no rule `{target}`{did_you_mean(target, known)}")
    _check_reach(crossings, routed, report)


def _check_ids(skill: Skill, report: Report) -> None:
    seen: dict[str, Rule] = {}
    for rule in skill.rules:
        first = seen.setdefault(rule.id.casefold(), rule)
        if first is not rule:
            case = "" if first.id == rule.id else " (ids that differ by letter case are one file on some systems)"
            report.error("duplicate-id", rule.fields.at, f"`{rule.id}` is also the id of {first.fields.at.file}{case}")


def _check_companions(skill: Skill, routed: dict[str, Skill], report: Report) -> None:
    at = skill.metadata.position("companions" if "companions" in skill.metadata.values else "extends")
    for companion in skill.companions:
        if companion.skill == skill.name:
            report.error("self-edge", at, f"`{skill.name}` names itself as a companion")
        elif companion.skill not in routed:
            closest = did_you_mean(companion.skill, routed.keys() - {skill.name})
            hint = "Companions are built together: point --skills at the folder that holds them all."
            report.error("unknown-companion", at, f"no skill with rules is named `{companion.skill}`{closest}", hint)


def _targets(skill: Skill, rule: Rule, report: Report) -> Iterator[tuple[str, Position]]:
    required = set(rule.requires_selected)
    for key, targets in (("requiresSelected", rule.requires_selected), ("reviewWith", rule.review_with)):
        at = rule.fields.position(key)
        for ref in targets:
            target = ref.seen_from(skill.name)
            if ref == rule.ref:
                report.error("self-edge", at, f"`{rule.id}` names itself under `{key}`")
            elif key == "reviewWith" and ref in required:
                hint = "A required rule is always selected, so there is nothing to judge again."
                report.error("both-edges", at, f"`{target}` is under both `requiresSelected` and `reviewWith`", hint)
            else:
                yield ref, at


def _check_reach(crossings: list[tuple[str, str, Position]], routed: dict[str, Skill], report: Report) -> None:
    companions = {name: [companion.skill for companion in skill.companions] for name, skill in routed.items()}
    indirect = [(name, ref, at) for name, ref, at in crossings if ref.partition("/")[0] not in companions[name]]
    if not indirect:
        return
    reach = reachable_skills(routed.values())
    for name, ref, at in indirect:
        if (other := ref.partition("/")[0]) not in reach[name]:
            hint = f"Add `{other}` to `companions` in the metadata.json of `{name}`."
            report.error("unreachable-target", at, f"`{ref}` is in a skill that no companion of `{name}` reaches", hint)
