"""Where each page of the site lies. Paths are from the site's folder."""

import posixpath
from urllib.parse import quote

from rulefold.base.text import sha256, slug
from rulefold.model import layout
from rulefold.model.ref import RuleRef

FRONT_PAGE = "index.html"
FINDER_PAGE = "rules.html"
GRAPH_PAGE = "graph.html"

_ATTACHMENTS = "files"
_HASH_CHARS = 10
_NAME_CHARS = 40


def skill_page(skill: str) -> str:
    return f"{skill}/index.html"


def rule_page(ref: RuleRef) -> str:
    return f"{ref.skill}/{layout.RULES}/{ref.id}.html"


def attachment(path_in_build: str, extension: str = ".html") -> str:
    """The place for what we make of any other file. We choose its name, so that no two files can claim one place."""
    skill = path_in_build.partition("/")[0]
    name = slug(posixpath.basename(path_in_build), _NAME_CHARS)
    return f"{skill}/{_ATTACHMENTS}/{sha256(path_in_build.encode())[:_HASH_CHARS]}-{name}{extension}"


def way_to_root(page: str) -> str:
    """What goes before a path, on this page, to make it an address."""
    return "../" * page.count("/")


def authors_anchor(name: str) -> str:
    """The id of a heading or anchor in an author's text. Its prefix keeps it apart from the ids of our own elements."""
    return f"at-{name.lower()}"


def section_anchor(title: str) -> str:
    """The id of a section on its skill's page. Escaping keeps `C++` apart from `C#`, which a slug would not."""
    return f"section-{quote(title.replace(' ', '-'), safe='').replace('%', '.')}"
