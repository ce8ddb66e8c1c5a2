"""Build again on every save."""

import gc
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import watchfiles

from rulefold.base.diagnostics import Position, RulefoldError, failure, io_failure
from rulefold.base.memo import Memo
from rulefold.base.settings import Settings
from rulefold.compiler.compile import compile_skills
from rulefold.files import outputs
from rulefold.files.sources import is_clutter
from rulefold.files.writer import Target
from rulefold.model.build import Build
from rulefold.model.layout import UPSTREAM_COPIES
from rulefold.project.builds import Built, outcome_of
from rulefold.project.sources import has_sources, package_sources
from rulefold.project.stamps import Stamp

_SETTLE_MS = 5
_IDLE_MS = 100


def watch(current_settings: Callable[[], Settings], force: bool) -> Iterator[Built | RulefoldError]:
    """The result of a first build, and of one more after each change. A failure is a result like any other."""
    settings = current_settings()
    if not has_sources(settings):
        raise failure("no-sources", Position(settings.skills), "there is no such folder")
    while True:
        with suppress(FileNotFoundError):  # a folder went away just as the watching began
            yield from _watch_until_outdated(settings, current_settings, force)
        try:
            settings = current_settings()
        except RulefoldError as error:
            yield error
            settings = _once_repaired(current_settings)


def _watch_until_outdated(
    settings: Settings, current_settings: Callable[[], Settings], force: bool
) -> Iterator[Built | RulefoldError]:
    """It ends when the settings change, or when a folder of sources comes or goes, as in a `git checkout`."""
    rebuilder = _Rebuilder(settings, force)
    out = Path(settings.out).resolve()

    def is_source(_change: watchfiles.Change, path: str) -> bool:
        names = Path(os.path.relpath(path, settings.skills)).parts
        return not Path(path).is_relative_to(out) and not any(is_clutter(name) for name in names)

    folders = _source_folders(settings)
    watched = folders or [settings.in_root(".")]
    # The first build waits for the first time-out. By then the watcher runs, so no save during that build is missed.
    batches = watchfiles.watch(
        *watched, watch_filter=is_source, step=_SETTLE_MS, rust_timeout=_IDLE_MS, yield_on_timeout=True
    )
    for number, changes in enumerate(batches):
        deleted = {Path(path) for change, path in changes if change == watchfiles.Change.deleted}
        if deleted.intersection(folders) or _source_folders(settings) != folders:
            return
        if _readable(current_settings) != settings:
            return
        if changes or number == 0:
            yield rebuilder.try_to_build()
            gc.collect()  # while nobody waits


def _source_folders(settings: Settings) -> list[Path]:
    places = (Path(settings.skills), settings.in_root(UPSTREAM_COPIES), *package_sources(settings).values())
    return [place.resolve() for place in places if place.is_dir()]


def _readable(current_settings: Callable[[], Settings]) -> Settings | None:
    with suppress(RulefoldError, OSError):
        return current_settings()
    return None


def _once_repaired(current_settings: Callable[[], Settings]) -> Settings:
    while (settings := _readable(current_settings)) is None:
        time.sleep(_IDLE_MS / 1000)
    return settings


class _Rebuilder:
    """Builds the same project again and again, and reuses what did not change."""

    def __init__(self, settings: Settings, force: bool) -> None:
        self.settings = settings
        self.force = force
        self._memo = Memo()
        self._written: Build | None = None

    def try_to_build(self) -> Built | RulefoldError:
        try:
            return self._build()
        except RulefoldError as error:
            return error
        except OSError as error:  # an editor may remove a file for a moment while it saves
            return io_failure(error)

    def _build(self) -> Built:
        with self._memo.for_one_run():
            build = compile_skills(Stamp(self.settings).sources, self.settings)
        written_before = self._written
        self._written = None  # after a failed write, the folder is read again
        target = Target(Path(self.settings.out), is_all_generated=True)
        changes = outputs.update(target, build, self.force, written_before)
        self._written = build
        return Built(outcome_of(build), changes, self.settings.out)
