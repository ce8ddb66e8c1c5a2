"""Templates. Rule text is only ever a value in them."""

import functools

from jinja2 import Environment, PackageLoader, StrictUndefined


@functools.cache
def _environment() -> Environment:
    return Environment(
        loader=PackageLoader("rulefold.render"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )


def render(template: str, **values: object) -> str:
    return _environment().get_template(f"{template}.md.j2").render(values).rstrip() + "\n"
