"""A project's build: made from its sources, or found in the cache, and written to its output folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from rulefold.base import limits
from rulefold.base.diagnostics import Diagnostic, Position, Report
from rulefold.base.settings import Settings
from rulefold.base.text import as_text, canonical
from rulefold.base.tokens import expect_counting, expect_no_more_counting
from rulefold.files.cache import CacheEntry
from rulefold.files.sources import SkillFolder, is_page
from rulefold.model import layout
from rulefold.model.manifest import layer_sizes
from rulefold.project.memos import StoredMemo
from rulefold.project.stamps import Outcome, SkillOutcome, Stamp

if TYPE_CHECKING:
    from rulefold.files.writer import Change
    from rulefold.model.build import Build
    from rulefold.model.skill import Skill

_MEMO_BYTES_PER_BYTE = 6  # of the sources
_SPARED_SHARE = 0.02  # storing a memo takes about as long as compiling this share of its rules


class Built(NamedTuple):
    """What one `build` did."""

    outcome: Outcome
    changes: list["Change"]
    folder: str


def build_project(settings: Settings, force: bool = False) -> Built:
    """Bring the output folder up to date. With `force`, generated files that were edited by hand are replaced."""
    stamp = Stamp(settings)
    if not stamp.exists() and not _memo_of(settings).exists():
        expect_counting(settings.tokenizer)  # a first build will wait for the tokenizer, so that starts first
    if outcome := stamp.read():
        return Built(outcome, [], settings.out)

    # A run with nothing changed need not load these.
    from rulefold.files import outputs
    from rulefold.files.writer import Target

    build = compile_stamped(stamp)
    expect_no_more_counting()
    target = Target(Path(settings.out), is_all_generated=True)
    changes = outputs.update(target, build, force)
    outcome = outcome_of(build)
    stamp.write(outcome, build)
    warnings = no_longer_compiled({skill.name: skill for skill in build.skills}, changes)
    return Built(replace(outcome, diagnostics=(*outcome.diagnostics, *warnings)), changes, settings.out)


def no_longer_compiled(skills: Mapping[str, "Skill"], changes: Sequence["Change"]) -> tuple[Diagnostic, ...]:
    """Say once that a skill's rules have lost their references, as when an earlier release took more for a rulebook.

    `skills` are by the folders that these changes write them to.
    """
    deleted = {change.path for change in changes if change.after is None}
    report = Report()
    for folder, skill in skills.items():
        if not skill.rules and layout.in_skill(folder, layout.ROUTING) in deleted:
            message = f"this skill was compiled so far; it is now installed as it is, since {skill.why}"
            hint = f"If it is a rulebook, set `compile = true` under [overrides.{skill.name}]."
            report.warning("no-longer-compiled", Position(skill.location), message, hint)
    return report.diagnostics


def compile_project(settings: Settings) -> "Build":
    """The build that the sources give, in memory. The output folder is not touched."""
    return compile_stamped(Stamp(settings))


def compile_stamped(stamp: Stamp) -> "Build":
    """The build of a stamp's sources. It is cached, so that the next command need not compile them again."""
    # A run with nothing changed never comes here, and a cached one never loads the compiler.
    from rulefold.model.build import Build

    entry = CacheEntry("build", stamp.settings.skills, Build)
    if cached := entry.read(stamp.key):
        return cached

    build = _compile_with_memo(stamp.sources, stamp.settings)
    # An entry is about twice the outputs. Encoding one that is too large to keep would only cost memory.
    if 2 * sum(map(len, build.files.values())) <= limits.CACHE_ENTRY_BYTES:
        entry.write(stamp.key, build)
    return build


def _compile_with_memo(sources: Sequence[SkillFolder], settings: Settings) -> "Build":
    """Compile, reusing what the last build made of the rules that have not changed."""
    pages = [data for folder in sources for path, data in folder.files.items() if is_page(path)]
    memo = _memo_of(settings)
    if not memo.exists():
        expect_counting(settings.tokenizer, [as_text(canonical(page)) or "" for page in pages])

    from rulefold.compiler.compile import compile_skills

    if _MEMO_BYTES_PER_BYTE * sum(map(len, pages)) > limits.CACHE_ENTRY_BYTES:
        return compile_skills(sources, settings)
    with memo.for_one_run(_SPARED_SHARE):
        return compile_skills(sources, settings)


def _memo_of(settings: Settings) -> StoredMemo:
    return StoredMemo("build", settings.skills)


def outcome_of(build: "Build") -> Outcome:
    layers = layer_sizes(build.manifest, build.catalog)
    skills = [SkillOutcome.of(skill) for skill in build.skills]
    return Outcome(len(build.catalog.rules), skills, len(build.files), layers, build.diagnostics)
