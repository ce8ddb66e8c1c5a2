"""The cause and the repair of every diagnostic code, for the manual and for SARIF logs."""

import tomllib
from importlib import resources
from typing import NamedTuple


class CodeExplanation(NamedTuple):
    """Why a code is reported, and what to do about it. Both are Markdown."""

    cause: str
    repair: str


def codes_by_subject() -> dict[str, dict[str, CodeExplanation]]:
    """All of `codes.toml`: under the title of each subject, its codes."""
    subjects = tomllib.loads(resources.files("rulefold.cli").joinpath("codes.toml").read_text("utf-8"))
    return {
        title: {code: CodeExplanation(**texts) for code, texts in codes.items()} for title, codes in subjects.items()
    }
