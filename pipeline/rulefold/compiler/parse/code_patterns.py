"""A rule's `whenCode` and `violatedBy`.

A release took these for unknown keys, so a value of another shape is ignored with a warning. A mistake
in an entry of our shape is an error, since it would silently switch a check off.
"""

from typing import Any

from rulefold.base.code.syntax import LANGUAGES
from rulefold.base.diagnostics import Position, Report, RulefoldError, did_you_mean, failure
from rulefold.compiler.parse.paths import read_paths
from rulefold.compiler.parse.regexes import usable_regex
from rulefold.model.code_pattern import CodePattern
from rulefold.model.fields import Fields

WHEN_CODE = "whenCode"
VIOLATED_BY = "violatedBy"

_TELLING_KEYS = ("pattern", "ast", "instead", "matches", "passes")
_KEYS = (*_TELLING_KEYS, "language", "files")
_SHAPES = {
    WHEN_CODE: "a regular expression, or an entry with `pattern` or `ast`",
    VIOLATED_BY: "an entry with `pattern` or `ast`, and `instead`",
}


def parse_code_patterns(fields: Fields, key: str, report: Report) -> tuple[CodePattern, ...]:
    """The patterns under one of the two keys, which holds one entry or a list of them."""
    written = fields.values.get(key) or []
    at = fields.position(key)
    patterns = []
    for item in written if isinstance(written, list) else [written]:
        entry = {"pattern": item} if key == WHEN_CODE and isinstance(item, str) else item
        if not isinstance(entry, dict) or {name.lower() for name in entry}.isdisjoint(_TELLING_KEYS):
            report.warning("bad-pattern", at, f"an item of `{key}` is ignored: it must be {_SHAPES[key]}")
            continue
        try:
            patterns.append(code_pattern(entry, key, at))
        except RulefoldError as error:
            if not isinstance(written, str):
                raise
            report.warning("bad-pattern", at, f"{error.diagnostics[0].message}; it is ignored")
    return tuple(patterns)


def code_pattern(entry: dict[str, Any], key: str, at: Position) -> CodePattern:
    """One entry of a key. Raises RulefoldError for a faulty one."""
    fields = Fields(at, {name.lower(): value for name, value in entry.items()})
    try:
        for name in fields.values:
            if name not in _KEYS:
                raise ValueError(f"has the unknown key `{name}`{did_you_mean(name, _KEYS)}")
        if ("pattern" in fields.values) == ("ast" in fields.values):
            raise ValueError("needs either `pattern` or `ast`")
        return CodePattern(
            pattern=_regex(fields.values["pattern"]) if "pattern" in fields.values else "",
            ast=_ast_config(fields.values["ast"]) if "ast" in fields.values else None,
            language=_language(fields),
            files=_files(fields),
            instead=fields.text("instead"),
            matches=_examples(fields, "matches"),
            passes=_examples(fields, "passes"),
        )
    except ValueError as error:
        raise failure("bad-pattern", at, f"an entry of `{key}` {error}") from None


def _regex(written: object) -> str:
    if not isinstance(written, str) or not written.strip():
        raise ValueError("needs its pattern as text; put it in single quotes")
    pattern = written.removesuffix("\n")  # which YAML adds to a block
    if "\b" in pattern:
        raise ValueError("holds a backspace, which is what `\\b` means in double quotes; use single quotes")
    try:
        usable_regex(pattern)
    except ValueError as error:
        raise ValueError(f"is no usable regular expression: `{pattern[:80]}`: {error}") from None
    return pattern


def _ast_config(written: object) -> dict[str, Any]:
    """A pattern, a rule, or a rule with its constraints, each as the last of these."""
    if isinstance(written, str) and written.strip():
        return {"rule": {"pattern": written.strip()}}
    if not isinstance(written, dict) or not written or not isinstance(written.get("rule", {}), dict):
        raise ValueError("needs an ast-grep pattern or rule under `ast`")
    if "rule" not in written:
        return {"rule": written}
    return {name: value for name, value in written.items() if name in ("rule", "constraints", "utils")}


def _language(fields: Fields) -> str:
    """It may also stand inside `ast`, as it does in ast-grep's own rule files."""
    config = fields.values.get("ast")
    inside = config.get("language", "") if isinstance(config, dict) else ""
    name = (fields.text("language") or str(inside)).lower()
    if name and config is None:
        raise ValueError("has a `language`, which only `ast` takes; use `files`")
    if name and name not in LANGUAGES:
        raise ValueError(f"names `{name}`, which is no language of ast-grep's{did_you_mean(name, LANGUAGES)}")
    return LANGUAGES.get(name, "")


def _files(fields: Fields) -> tuple[str, ...]:
    globs = Fields(fields.at, {"paths": fields.values.get("files")})
    try:
        return read_paths(globs)
    except RulefoldError as error:
        problem = error.diagnostics[0]
        raise failure(problem.code, fields.at, problem.message.replace("`paths`", "`files`"), problem.hint) from None


def _examples(fields: Fields, name: str) -> tuple[str, ...]:
    written = fields.values.get(name) or []
    examples = written if isinstance(written, list) else [written]
    if not all(isinstance(example, str) for example in examples):
        raise ValueError(f"needs texts under `{name}`; put each in quotes")
    return tuple(examples)
