"""Patterns on code, in the form that `review` and the hook match."""

from typing import TYPE_CHECKING

from rulefold.base.globs import compiled
from rulefold.compiler.parse.literals import needed_literals
from rulefold.model.catalog import Catalog
from rulefold.model.code_pattern import CodePattern

if TYPE_CHECKING:
    from collections.abc import Iterable

    from rulefold.base.code.scanner import CodeCheck, CodeChecks


def code_checks(catalog: Catalog, skills: "Iterable[str]") -> list["CodeChecks"]:
    """The patterns of these skills' enabled rules, grouped by the files that they look at."""
    by_globs: dict[tuple[str, ...], list[CodeCheck]] = {}
    for name in skills:
        skill = catalog.skills[name]
        for entry in skill.enabled_rules():
            usual_globs = entry.paths or skill.paths
            for pattern in entry.when_code:
                by_globs.setdefault(pattern.files or usual_globs, []).append(code_check(pattern, entry.ref))
            for pattern in entry.violated_by:
                check = code_check(pattern, entry.ref)
                check["instead"] = pattern.instead or entry.title
                by_globs.setdefault(pattern.files or usual_globs, []).append(check)
    return [
        {"files": [pattern for glob in globs for pattern in compiled(glob)], "checks": checks}
        for globs, checks in by_globs.items()
    ]


def code_check(pattern: CodePattern, rule: str = "") -> "CodeCheck":
    if pattern.ast is None:
        return {"rule": rule, "regex": pattern.pattern, "needs": needed_literals(pattern.pattern)}
    check: CodeCheck = {"rule": rule, "ast": pattern.ast}
    if pattern.language:
        check["language"] = pattern.language
    return check
