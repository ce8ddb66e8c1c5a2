"""The scripts that a `package.json`, a Makefile or a justfile defines."""

import json
import re
from typing import NamedTuple

_MAKE_RULE = re.compile(r"(?m)^(?!\t)([^:=#\n]++)::?+(?!=)")
_MAKE_HAS_MORE = re.compile(r"(?m)^ *+(?:[-s]?include\s|\.DEFAULT\s*:)|\$[({]eval\b")
_JUST_RECIPE = re.compile(r"(?m)^(?:alias\s++|@)?([\w-]++)")
_JUST_HAS_MORE = re.compile(r"(?m)^(?:import|mod|set\s++fallback)\b")


class ScriptManifest(NamedTuple):
    """What one file defines. Without arguments, it stands for a file that could not be read."""

    scripts: frozenset[str] = frozenset()
    is_whole: bool = False
    """False where further scripts may come from elsewhere."""
    package: str = ""
    dependencies: tuple[str, ...] = ()
    commands: str = ""
    """The text of its scripts, which shows some of the programs that are installed."""


def manifest_names(runner: str) -> tuple[str, ...]:
    """The names, in lower case, of the files in which a runner looks for scripts."""
    if runner == "make":
        return ("makefile", "gnumakefile")
    if runner == "just":
        return ("justfile", ".justfile")
    return ("package.json",)


def read_manifest(runner: str, text: str) -> ScriptManifest:
    if not text:
        return ScriptManifest()
    if runner == "make":
        return _makefile(text)
    if runner == "just":
        return ScriptManifest(frozenset(_JUST_RECIPE.findall(text)), not _JUST_HAS_MORE.search(text))
    return _package(text)


def _makefile(text: str) -> ScriptManifest:
    rules = _MAKE_RULE.findall(text.replace("\\\n", " "))
    targets = frozenset(target for rule in rules for target in rule.split())
    has_patterns = any("%" in target or "$" in target for target in targets)
    return ScriptManifest(targets, not has_patterns and not _MAKE_HAS_MORE.search(text))


def _package(text: str) -> ScriptManifest:
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        return ScriptManifest()
    if not isinstance(fields, dict):
        return ScriptManifest()

    def table(field: str) -> dict[str, object]:
        return dict(fields[field]) if isinstance(fields.get(field), dict) else {}

    return ScriptManifest(
        frozenset(table("scripts")),
        is_whole=True,
        package=str(fields.get("name", "")),
        dependencies=(*table("dependencies"), *table("devDependencies"), *table("bin")),
        commands=" ".join(map(str, table("scripts").values())),
    )
