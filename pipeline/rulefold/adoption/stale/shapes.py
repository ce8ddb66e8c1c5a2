"""What can be told from a name alone: whether it is written as a path, a placeholder or build output."""

import posixpath
import re
from urllib.parse import unquote

from rulefold.adoption.stale.references import Reference
from rulefold.base.globs import FILE_EXTENSIONS
from rulefold.base.text import is_external

USUAL_FOLDERS = frozenset("app apps cmd crates doc docs lib packages pkg scripts src test tests".split())  # noqa: SIM905
"""Names that start a path even in a project that has no such folder."""

_PATH = re.compile(r"[\w.*][\w.*/@+()\[\]-]*")
_PLACE_IN_FILE = re.compile(r"(?:#|::|:(?=\w)).*")
_HOST = re.compile(r"[\w.-]+\.(?:com|org|net|io|dev|ai|app|co|in|land)/")
_PLACEHOLDER = re.compile(
    r"""(?:^|[/_.-])(?:
        (?i: foo | bar | baz | qux | xyz | abc | x{3,} | your | my | some | something | yyyy\w* | n{3,}
           | file-?name | (?:my|your|some|new)(?:app|file|module|package|component|feature|project|test|plugin|service)
        )
        | [XYN]{1,2} | v[XN] | NAME
    )(?=$|[/_.-])
    | (?:^|/)(?:[Mm]y|[Yy]our|Some|Example)[A-Z] | Foo | Xxx | XXX | [a-z](?:Name|[_-]name)(?=$|[/.])
    | (?:^|/)(?:name|file|example|feature|x)\. | (?:^|/)new[_-]
    | (?:^|/)test_(?:file|module|feature|component|provider|plugin)(?=$|[/.])
    | path/to | \.\.\.(?!\w+\]) | (?:^|/)\[[^/]*\]\.(?![jt]sx?$)""",
    re.VERBOSE,
)
_MADE_BY_TOOLS = re.compile(
    r"""(?:^|/)(?:
        _?build | dist | out | output | target | obj | coverage | htmlcov | node_modules | \.?venv | vendor | \.?te?mp
        | logs? | \.?cache | _*generated_* | gen | __pycache__ | site-packages | \.git | \.next | \.env(?:\.local)?
    )(?:$|/) | [.-](?:local|generated|gen|min)\. | \.log$""",
    re.VERBOSE,
)


def path_in(reference: Reference) -> str | None:
    """The path that a reference names, without a line number or an anchor. None when it is not written as a path."""
    path = reference.text
    if reference.form == "link":
        # `mdc:` is how some editors write a link from the project's root.
        path = unquote(re.split("[#?]", path.removeprefix("mdc:"))[0]).replace("\\_", "_")
    elif reference.form == "import":
        path = path.removeprefix("@").rpartition("](")[2].removesuffix(")")
    elif "://" not in path:
        path = _PLACE_IN_FILE.sub("", path)
    spaceless = path.replace(" ", "_") if reference.form == "link" else path
    if is_external(path) or _HOST.match(path) or not _PATH.fullmatch(spaceless):
        return None
    return path


def has_extension(path: str) -> bool:
    """Whether a path ends as a file's name does, and not as `os.path` or `.ts` does."""
    return posixpath.splitext(path)[1].removeprefix(".") in FILE_EXTENSIONS


def is_placeholder(name: str) -> bool:
    return bool(_PLACEHOLDER.search(name))


def is_made_by_tools(path: str) -> bool:
    """Whether a path is build output, an installed dependency or someone's own settings, whatever git ignores."""
    return bool(_MADE_BY_TOOLS.search(path))


def fixed_part(glob: str) -> str:
    """The folders of a glob before its first wildcard. A plain path is returned whole."""
    return glob.partition("*")[0].rpartition("/")[0] if "*" in glob else glob


def without_dots(path: str) -> str:
    """A path without the `./` and `../` at its start and the `/` at its end."""
    return re.sub(r"^(?:\.\.?(?:/|$))+", "", posixpath.normpath(path))
