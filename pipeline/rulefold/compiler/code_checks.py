"""Patterns on code, in the form that `review` and the hook match."""

from typing import TYPE_CHECKING

from rulefold.base.globs import compiled_all
from rulefold.base.memo import remembered
from rulefold.compiler.parse.literals import Need, needed_literals
from rulefold.model.catalog import Catalog
from rulefold.model.code_pattern import CodePattern

if TYPE_CHECKING:
    from collections.abc import Iterable

    from rulefold.base.code.hits import CodeCheck
    from rulefold.base.code.scanner import CodeChecks


def code_checks(catalog: Catalog, skills: "Iterable[str]") -> list["CodeChecks"]:
    """The patterns of these skills' enabled rules, grouped by the files that they look at."""
    checks = []
    for name in skills:
        skill = catalog.skills[name]
        for entry in skill.enabled_rules():
            usual_globs = entry.paths or skill.paths
            for pattern in entry.when_code:
                checks.append((pattern.files or usual_globs, code_check(pattern, entry.ref)))
            for pattern in entry.violated_by:
                check = code_check(pattern, entry.ref)
                check["instead"] = pattern.instead or entry.title
                checks.append((pattern.files or usual_globs, check))
    return grouped_by_files(checks)


def grouped_by_files(checks: "Iterable[tuple[tuple[str, ...], CodeCheck]]") -> list["CodeChecks"]:
    """Each check comes with the globs of the files that it looks at."""
    by_globs: dict[tuple[str, ...], list[CodeCheck]] = {}
    for globs, check in checks:
        by_globs.setdefault(globs, []).append(check)
    return [{"files": compiled_all(globs), "checks": of_globs} for globs, of_globs in by_globs.items()]


def code_check(pattern: CodePattern, rule: str = "") -> "CodeCheck":
    if pattern.ast is None:
        needs = remembered(list[Need], pattern.pattern, needed_literals, pattern.pattern)
        return {"rule": rule, "regex": pattern.pattern, "needs": needs}
    check: CodeCheck = {"rule": rule, "ast": pattern.ast}
    if pattern.language:
        check["language"] = pattern.language
    return check
