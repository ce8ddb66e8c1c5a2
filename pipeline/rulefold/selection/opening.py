"""Find the rules of the project whose root is the working folder."""

from pathlib import Path
from typing import Literal

from rulefold.base.diagnostics import Diagnostic, Position, RulefoldError, failure
from rulefold.base.settings import Settings
from rulefold.files.last_build import as_last_built
from rulefold.model.agents import AGENTS
from rulefold.project.sources import has_sources, has_upstream
from rulefold.project.stamps import Stamp
from rulefold.selection.library import Library

_LOCAL_RULES = "this project's own files, which may not be the approved rules"

Origin = Literal["sources", "build", "any"]
"""Where the user asked for the rules to be read from."""


def open_library(settings: Settings, origin: Origin = "any") -> Library:
    """The rules from the first place that has any: the registry, the sources, the build, the installed skills.

    The sources come before the build, since a build may be stale. Upstream skills, and those of packages, join a
    registry's rules.
    """
    library = _first_library(settings, origin)
    if settings.overrides:
        from rulefold.compiler.parse.overrides import disabled_names

        library.disabled_at = disabled_names(settings)
    return library


def _first_library(settings: Settings, origin: Origin) -> Library:
    if origin != "any" or not settings.registry.url:
        return _local_library(settings, origin)

    from rulefold.project.registry.current import current_rules

    registry = settings.registry
    rules, notice = current_rules(registry.url, registry.workspace, registry.timeout, otherwise=_LOCAL_RULES)
    if rules:
        published = Library.of_pages(rules["pages"], notice)
        has_other_skills = has_upstream(settings) or settings.by_package()
        return _with_upstream_skills(published, settings) if has_other_skills else published
    try:
        local = _local_library(settings, origin)
    except RulefoldError as error:
        if not notice:
            raise
        unanswered = Diagnostic("no-registry", "warning", registry.url, 1, notice)
        raise RulefoldError([unanswered, *error.diagnostics]) from None
    local.notice = notice
    return local


def _local_library(settings: Settings, origin: Origin) -> Library:
    if origin == "sources" or (origin == "any" and has_sources(settings)):
        compiled = _from_sources(settings)
        if compiled:
            return compiled

    folders = [Path(settings.out)]
    if origin == "any":
        folders += _folders_of_installed_skills()
    for folder in folders:
        if library := Library.in_folder(folder):
            return library

    hint = "Name the sources with --skills, or a build with --out."
    raise failure("no-sources", Position(settings.skills), "no sources, build or installed skills were found", hint)


def _with_upstream_skills(published: Library, settings: Settings) -> Library:
    """A fault in the local files must not take the approved rules away."""
    from rulefold.selection.joining import with_upstream

    stamp = Stamp(as_last_built(settings))
    try:
        local = Library.in_folder(Path(settings.out)) if stamp.read() else _compiled(stamp)
    except RulefoldError:
        notice = "the upstream skills are left out, since the project does not build; `rulefold build` says why"
        published.notice = "; ".join(filter(None, [published.notice, notice]))
        return published
    upstream = {folder.name for folder in stamp.sources if folder.upstream or folder.package}
    return with_upstream(published, local, upstream) if local else published


def _from_sources(settings: Settings) -> Library | None:
    """The sources, compiled in memory.

    None when the build is current, since that is quicker to read. None too when the sources hold no rules, since a
    project may keep other skills there.
    """
    stamp = Stamp(as_last_built(settings))
    return None if stamp.read() else _compiled(stamp)


def _compiled(stamp: Stamp) -> Library | None:
    from rulefold.project.builds import compile_stamped

    build = compile_stamped(stamp)
    if not build.catalog.rules:
        return None
    return Library(build.catalog, build.files.get, stamp.settings.out)


def _folders_of_installed_skills() -> list[Path]:
    """Where a sync installs skills for each agent: in this project, and then in each folder above it."""
    installed = dict.fromkeys(agent.skill_folders[0] for agent in AGENTS.values())
    return [base / folder for base in (Path(), *Path.cwd().parents) for folder in installed]
