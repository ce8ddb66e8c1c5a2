"""Markdown pages from Jinja templates. Rule text is only ever a value in them."""

import functools
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import Environment


def render(package: str, template: str, **values: object) -> str:
    """Render `templates/<template>.md.j2` of a package. The page ends with one line break."""
    page = _environment(package).get_template(f"{template}.md.j2").render(values)
    return page.rstrip() + "\n"


@functools.cache
def _environment(package: str) -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    return Environment(
        loader=PackageLoader(package),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
