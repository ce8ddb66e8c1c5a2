"""Build again on every save."""

import gc
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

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
_CHECK_SECONDS = 1  # between two looks at the settings


class _Watched(NamedTuple):
    """What is being watched."""

    settings: Settings
    folders: list[Path]
    """Those of the folders of sources that are there, with symlinks followed."""

    @classmethod
    def of(cls, settings: Settings) -> "_Watched":
        places = (Path(settings.skills), settings.in_root(UPSTREAM_COPIES), *package_sources(settings).values())
        return cls(settings, [place.resolve() for place in places if place.is_dir()])


def watch(current_settings: Callable[[], Settings], force: bool) -> Iterator[Built | RulefoldError]:
    """The result of a first build, and of one more after each change. A failure is a result like any other."""

    def currently_watched() -> _Watched | None:
        with suppress(RulefoldError, OSError):
            return _Watched.of(current_settings())
        return None

    first = _Watched.of(current_settings())
    if not has_sources(first.settings):
        raise failure("no-sources", Position(first.settings.skills), "there is no such folder")
    while True:
        try:
            yield from _watch_until_outdated(_Watched.of(current_settings()), currently_watched, force)
        except FileNotFoundError:
            continue  # a folder went away just as the watching began
        except RulefoldError as error:
            yield error
            while not currently_watched():
                time.sleep(_CHECK_SECONDS)


def _watch_until_outdated(
    watched: _Watched, currently_watched: Callable[[], _Watched | None], force: bool
) -> Iterator[Built | RulefoldError]:
    """It ends when the settings change, or when a folder of sources comes or goes, as in a `git checkout`."""
    settings = watched.settings
    rebuilder = _Rebuilder(settings, force)
    skills, out = Path(settings.skills).resolve(), Path(settings.out).resolve()

    def is_source(_change: watchfiles.Change, path: str) -> bool:
        names = Path(os.path.relpath(path, skills)).parts
        return not Path(path).is_relative_to(out) and not any(is_clutter(name) for name in names)

    folders = watched.folders or [settings.in_root(".")]
    # The first build waits for the first time-out. By then the watcher runs, so no save during that build is missed.
    batches = watchfiles.watch(
        *folders, watch_filter=is_source, step=_SETTLE_MS, rust_timeout=_IDLE_MS, yield_on_timeout=True
    )
    for number, changes in enumerate(batches):
        if any((watchfiles.Change.deleted, str(folder)) in changes for folder in watched.folders):
            return
        is_time_to_check = number % (_CHECK_SECONDS * 1000 // _IDLE_MS) == 0
        if (changes or is_time_to_check) and currently_watched() != watched:
            return
        if changes or number == 0:
            yield rebuilder.try_to_build()
            gc.collect()  # while nobody waits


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
