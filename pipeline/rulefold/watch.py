"""Build again on every save."""

import gc
from collections.abc import Callable, Iterator
from pathlib import Path

import watchfiles

from rulefold.builds import outcome_of
from rulefold.compiler import Build, compile_skills
from rulefold.diagnostics import Position, RulefoldError, failure
from rulefold.disk import outputs
from rulefold.disk.writer import Change, Target
from rulefold.memo import Memo
from rulefold.settings import Settings
from rulefold.stamps import Outcome, Stamp

_SETTLE_MS = 5
_IDLE_MS = 100


def watch(settings: Settings, force: bool) -> Iterator[tuple[Outcome, list[Change]] | RulefoldError]:
    """The result of a first build, and of one more after each change. A failure is a result like any other."""
    if not Path(settings.skills).is_dir():
        raise failure("no-sources", Position(settings.skills), "there is no such folder")
    builder = _Builder(settings, force)
    out = Path(settings.out).resolve()

    def is_source(_change: watchfiles.Change, path: str) -> bool:
        return not Path(path).is_relative_to(out) and not Path(path).name.startswith(".")

    # The first time-out comes once the watcher runs, so no save is missed during the first build.
    changes = watchfiles.watch(
        settings.skills, watch_filter=is_source, step=_SETTLE_MS, rust_timeout=_IDLE_MS, yield_on_timeout=True
    )
    for number, changed in enumerate(changes):
        if changed or not number:
            yield _or_its_failure(builder.build)
            gc.collect()  # while nobody waits


class _Builder:
    def __init__(self, settings: Settings, force: bool) -> None:
        self.settings, self.force = settings, force
        self.memo = Memo()
        self.written: Build | None = None

    def build(self) -> tuple[Outcome, list[Change]]:
        with self.memo.for_one_build():
            build = compile_skills(Stamp(self.settings).sources, self.settings)
        last, self.written = self.written, None
        changes = outputs.update(Target(Path(self.settings.out)), build.files, self.force, last.files if last else None)
        self.written = build
        return outcome_of(build), changes


def _or_its_failure(build: Callable[[], tuple[Outcome, list[Change]]]) -> tuple[Outcome, list[Change]] | RulefoldError:
    try:
        return build()
    except RulefoldError as error:
        return error
    except OSError as error:  # an editor may remove a file for a moment while it saves
        return failure("io-error", Position(str(error.filename or ".")), error.strerror or str(error))
