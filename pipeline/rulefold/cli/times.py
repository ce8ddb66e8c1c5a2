"""Dates and times on the command line."""

from typing import Any

import click

from rulefold.history.steps import milliseconds


class _Time(click.ParamType[int]):
    """The command gets milliseconds since 1970."""

    name = "date"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        if isinstance(value, int):
            return value
        return milliseconds(value.strip().upper()) or self.fail(
            f"`{value}` is no date. Write one as 2026-03-31, or a time in UTC as 2026-03-31T14:00.", param, ctx
        )


TIME = _Time()
