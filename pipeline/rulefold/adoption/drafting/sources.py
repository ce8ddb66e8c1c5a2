"""A project's sources at one moment, and the skill to draft for."""

from dataclasses import dataclass
from pathlib import Path

from rulefold.base.diagnostics import Position, did_you_mean, failure
from rulefold.base.settings import FILE_NAME, Settings, parse_settings
from rulefold.compiler.compile import compile_skills
from rulefold.compiler.parse.overrides import disabled_names
from rulefold.files.sources import SkillFolder
from rulefold.model.build import Build
from rulefold.model.skill import Skill
from rulefold.project.sources import read_sources

_ARGUMENTS = Position("arguments")


@dataclass(frozen=True)
class DraftSources:
    """All that a draft rests on. Two are equal if no source and no setting changed between them."""

    settings_file: bytes | None
    folders: list[SkillFolder]

    @classmethod
    def read(cls) -> "DraftSources":
        """Of the project in whose root the process stands."""
        file = Path(FILE_NAME)
        data = file.read_bytes() if file.is_file() else None
        return cls(data, read_sources(parse_settings(data)))

    @property
    def settings(self) -> Settings:
        return parse_settings(self.settings_file)

    def compile(self) -> Build:
        return compile_skills(self.folders, self.settings)


def rulebook_named(name: str, build: Build, settings: Settings) -> Skill:
    """The skill that the user means, provided that it has rules."""
    name = name.strip("/").lower()
    skill = next((skill for skill in build.skills if skill.name == name), None)
    if not skill and (at := disabled_names(settings).get(name)):
        raise failure("unknown-skill", at, f"`{name}` is disabled, so there is nothing to draft")
    if not skill:
        closest = did_you_mean(name, [skill.name for skill in build.skills])
        raise failure("unknown-skill", _ARGUMENTS, f"there is no skill `{name}`{closest}")
    if not skill.rules:
        message = f"`{name}` has no rules to draft for: it is installed as it is, since {skill.why}"
        hint = f"If it is a rulebook, set `compile = true` under [overrides.{name}]."
        raise failure("not-compiled", Position(skill.location), message, hint)
    return skill
