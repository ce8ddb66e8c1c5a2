"""The completion gate."""

from collections.abc import Iterator

from rulefold.base.diagnostics import Diagnostic, Position, Report
from rulefold.model.catalog import Entry, SkillRouting
from rulefold.model.ref import RuleRef
from rulefold.selection.library import Library, is_digest
from rulefold.selection.receipts import ReceiptFile, SkillReceipt, code_ranges

Sets = dict[str, dict[RuleRef, str]]
"""For each skill whose digest is current, the set that each of its refs is in."""


def verify(
    library: Library, file: ReceiptFile, selection_only: bool = False, against: ReceiptFile | None = None
) -> tuple[Diagnostic, ...]:
    report = Report()
    sets = _check_selection(library, file, report)
    if not selection_only:
        _check_verdicts(library, file, sets, report, needs_all=True)
    if against:
        theirs = _check_selection(library, against, report)
        _compare(library, (file, sets), (against, theirs), report)
        if not selection_only:  # an auditor may give a selection alone, but a verdict that is given counts
            _check_verdicts(library, against, theirs, report, needs_all=False)
    return report.diagnostics


def _check_selection(library: Library, file: ReceiptFile, report: Report) -> Sets:
    sets: Sets = {}
    if not file.receipt.skills:
        report.error("empty-receipt", Position(file.name), "the receipt names no skill")
    for name, written in file.receipt.skills.items():
        with report.collecting():
            skill = library.skill(name, file.at(name))
            if is_digest(written.digest, skill):
                sets[skill.name] = _sort_rules(library, skill, written, file, report)
            else:
                hint = "Scan the index again, and write a new receipt."
                report.error(
                    "stale-digest", file.at(name, "digest"), f"`{name}` has changed since this was written", hint
                )

    named = {name.lower() for name in file.receipt.skills}
    for name, own in sets.items():
        for companion in library.catalog.skills[name].companions:
            if companion.mode == "required" and companion.skill not in named:
                report.error("missing-companion", file.at(name), f"`{name}` requires the skill `{companion.skill}`")
        for entry in library.catalog.skills[name].rules:
            is_selected = own.get(entry.ref) == "selected"
            if entry.required_on_completion and not is_selected:
                report.error("missing-required", file.at(name), f"{_named(entry)} must be selected in every task")
            for target in (library.catalog.rules[ref] for ref in entry.requires_selected if is_selected):
                is_stale = target.skill in named and target.skill not in sets
                if sets.get(target.skill, {}).get(target.ref) != "selected" and not is_stale:
                    message = f"{_named(entry)} requires {_named(target)}, which is not selected"
                    report.error("missing-required", file.at(name, entry.id), message)
    return sets


def _sort_rules(
    library: Library, skill: SkillRouting, written: SkillReceipt, file: ReceiptFile, report: Report
) -> dict[RuleRef, str]:
    lists = [("selected", written.selected), ("unknown", written.unknown)]
    for group in written.not_applicable:
        lists.append(("notApplicable", group.rules))
        if group.rules and not (group.reason or "").strip():
            report.error(
                "missing-reason", file.at(skill.name, group.rules[0]), "this not-applicable group has no reason"
            )
    sets: dict[RuleRef, str] = {}
    for kind, names in lists:
        for name in dict.fromkeys(names):
            entries = list(_own(library, name, skill.name, file, report))
            if twice := [entry for entry in entries if sets.setdefault(entry.ref, kind) != kind]:
                message = f"{_named(twice[0])} is under both `{sets[twice[0].ref]}` and `{kind}`"
                report.error("in-two-sets", file.at(skill.name, name), message)
            if kind == "unknown" and entries:
                report.error("unknown-rule", file.at(skill.name, name), f"it is still unknown whether `{name}` applies")
    if absent := [entry for entry in skill.rules if entry.ref not in sets]:
        names = [_named(absent[0])] if len(absent) == 1 else code_ranges(absent)
        report.error("in-no-set", file.at(skill.name), f"in no set: {', '.join(names)}")
    return sets


def _own(library: Library, name: str, skill: str, file: ReceiptFile, report: Report) -> Iterator[Entry]:
    failed = Report()
    with failed.collecting():
        entries = library.resolve(name, skill=skill)
        if entries[0].skill == skill:
            yield from entries
            return
    message = failed.diagnostics[0].message if failed.failed else f"`{name}` is no rule of `{skill}`"
    report.error("unknown-target", file.at(skill, name), message)


def _check_verdicts(library: Library, file: ReceiptFile, sets: Sets, report: Report, needs_all: bool) -> None:
    for name, written in file.receipt.skills.items():
        if (own := sets.get(skill := name.lower())) is None:
            continue
        judged = set()
        for rule, given in written.verdicts.items():
            word, evidence = given.verdict.strip().upper(), "".join(given.evidence or "").strip()
            for entry in _own(library, rule, skill, file, report):
                judged.add(entry.ref)
                is_due = needs_all and own.get(entry.ref) == "selected"
                if word != "PASS" and (is_due or word == "FAIL" or evidence):
                    report.error(
                        "failed-verdict", file.at(name, rule), f"{_named(entry)} is {word or 'empty'}, not PASS"
                    )
                elif is_due and not evidence:
                    report.error("missing-evidence", file.at(name, rule), f"{_named(entry)} has no evidence")
        for ref in (ref for ref, kind in own.items() if needs_all and kind == "selected" and ref not in judged):
            report.error("missing-evidence", file.at(name), f"{_named(library.catalog.rules[ref])} has no verdict")


def _compare(library: Library, own: tuple[ReceiptFile, Sets], other: tuple[ReceiptFile, Sets], report: Report) -> None:
    (file, ours), (auditor, theirs) = own, other
    for name in sorted(ours.keys() ^ theirs.keys()):
        report.error("differs", file.at(name), f"only {file.name if name in ours else auditor.name} covers `{name}`")
    for name in sorted(ours.keys() & theirs.keys()):
        for entry in library.catalog.skills[name].rules:
            here, there = ours[name].get(entry.ref), theirs[name].get(entry.ref)
            if here and there and here != there:
                message = f"{_named(entry)} is `{here}` here, and `{there}` in {auditor.name}"
                report.error("differs", file.at(name, entry.id), message)


def _named(entry: Entry) -> str:
    return f"{entry.code} `{entry.ref}`"
