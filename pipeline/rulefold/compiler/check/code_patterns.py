"""Try each pattern on code on its own examples."""

from collections.abc import Sequence

from rulefold.base.code import syntax
from rulefold.base.code.hits import spans
from rulefold.base.code.passages import as_added
from rulefold.base.diagnostics import Diagnostic, Position, Report
from rulefold.base.globs import rooted
from rulefold.base.memo import remembered
from rulefold.base.text import one_line
from rulefold.compiler.code_checks import code_check
from rulefold.compiler.parse.code_patterns import VIOLATED_BY, WHEN_CODE
from rulefold.model.code_pattern import CodePattern
from rulefold.model.rule import Rule
from rulefold.model.skill import Skill


def check_code_patterns(skills: Sequence[Skill], report: Report) -> None:
    for skill in skills:
        for rule in skill.rules:
            if rule.when_code or rule.violated_by:
                report.extend(remembered(list[Diagnostic], rule.fingerprint, _faults_of_patterns, rule))


def _faults_of_patterns(rule: Rule) -> list[Diagnostic]:
    report = Report()
    for key, patterns in ((WHEN_CODE, rule.when_code), (VIOLATED_BY, rule.violated_by)):
        for pattern in patterns:
            _check(pattern, rule, rule.fields.position(key), report)
    return list(report.diagnostics)


def is_found(pattern: CodePattern, code: str, language: str = "") -> bool:
    """Whether a pattern matches some code. Raises as `spans` does."""
    return bool(spans(code_check(pattern), as_added(code).text, language))


def languages_for(pattern: CodePattern, rule: Rule) -> list[str]:
    """The languages in which an ast-grep pattern may be meant. A regular expression needs none."""
    if pattern.ast is None or pattern.language:
        return [pattern.language]
    globs = [name for glob in pattern.files or rule.delivery.paths for name in rooted(glob)]
    of_files = [syntax.language_of(glob) for glob in globs if not glob.startswith("!")]
    of_examples = [syntax.LANGUAGES.get(block.language.lower(), "") for block in rule.body.blocks]
    likely = list(filter(None, of_files)) or [*filter(None, of_examples), *syntax.LANGUAGES.values()]
    return list(dict.fromkeys(likely))


def _check(pattern: CodePattern, rule: Rule, at: Position, report: Report) -> None:
    """The examples are tried in the language in which most of those under `matches` do match."""
    name = f"the pattern `{pattern.shown}`"
    missed_by_language = {}
    refusals = []
    try:
        for language in languages_for(pattern, rule):
            try:
                if pattern.ast:
                    is_found(pattern, "", language)  # so that one without examples is refused too
                missed = [example for example in pattern.matches if not is_found(pattern, example, language)]
            except ValueError as error:
                refusals.append(f"{name} is no ast-grep pattern or rule for {language}: {error}")
                continue
            missed_by_language[language] = missed
            if not missed:
                break
        if not missed_by_language:
            report.error("bad-pattern", at, refusals[0])
            return
        best = min(missed_by_language, key=lambda language: len(missed_by_language[language]))
        wrongly_found = [example for example in pattern.passes if is_found(pattern, example, best)]
    except ImportError:
        report.warning("skipped-pattern", at, f"{name} was not tried, since {syntax.NEEDS_THE_EXTRA}")
        return
    except TimeoutError:
        report.error("failed-pattern", at, f"{name} takes too long on its own examples")
        return

    for example in missed_by_language[best]:
        report.error("failed-pattern", at, f"{name} does not match `{one_line(example)}`, which is under `matches`")
    for example in wrongly_found:
        report.error("failed-pattern", at, f"{name} matches `{one_line(example)}`, which is under `passes`")
