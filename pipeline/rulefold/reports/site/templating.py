"""The templates, and what all of them may use."""

import re
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from rulefold.base.text import plural
from rulefold.model.catalog import Catalog
from rulefold.reports.site import addresses, facts
from rulefold.reports.site.drawing import picture

_CODE_SPAN = re.compile(r"`([^`]+)`")


class Templates:
    """Renders the pages of one site. Every value is escaped, unless it is `Markup`."""

    def __init__(self, catalog: Catalog) -> None:
        self._environment = Environment(
            loader=PackageLoader(__package__),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._environment.filters |= {
            "number": lambda value: f"{value:,.0f}",
            "plural": plural,
            "with_code": _with_code,
            "rule_page": lambda ref: quote(addresses.rule_page(ref)),
            "skill_page": lambda name: quote(addresses.skill_page(name)),
        }
        self._environment.globals |= {"catalog": catalog, "addresses": addresses, "facts": facts, "drawn": picture}

    def page(self, template: str, path: str, **values: Any) -> dict[str, bytes]:
        """The page at this path of the site, as one file."""
        html = self._environment.get_template(template).render(path=path, root=addresses.way_to_root(path), **values)
        return {path: html.encode()}


def _with_code(text: str) -> Markup:
    """A title or a condition, with what stands in backticks set as code."""
    return Markup(_CODE_SPAN.sub(r"<code>\1</code>", str(escape(text))))
