"""The style sheet and the scripts. Each is joined from small files, so that a site has few of them."""

from importlib import resources

from rulefold.base.formats import encode_json
from rulefold.base.text import canonical

_PARTS = {
    "site.css": ("styles", ("frame", "overview", "rule", "prose", "code", "graph", "finder")),
    "site.js": ("scripts", ("elements", "navigation", "shortcuts", "graph")),
    "finder.js": ("scripts", ("address", "search", "selection", "results", "picker", "finder")),
}


def asset_files() -> dict[str, bytes]:
    files = {}
    for name, (folder, parts) in _PARTS.items():
        extension = name.partition(".")[2]
        sources = [resources.files(__package__) / folder / f"{part}.{extension}" for part in parts]
        if extension == "css":
            sources.insert(0, resources.files("rulefold.reports") / "theme.css")
        files[name] = b"\n".join(canonical(source.read_bytes()) for source in sources)
    return files


def data_script(name: str, value: object) -> bytes:
    """Data as a script that defines one constant, since a page that is opened from disk may not fetch JSON."""
    return b"const %b = %b;\n" % (name.encode(), encode_json(value))
