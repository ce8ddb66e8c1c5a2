"""What the manifest in an output folder says of the last build."""

from pathlib import Path

from msgspec.structs import replace

from rulefold.base.diagnostics import RulefoldError
from rulefold.base.settings import Settings
from rulefold.base.tokens import ENCODING
from rulefold.files.contained import ContainedFolder
from rulefold.model import layout
from rulefold.model.manifest import Manifest, load_manifest

MANIFEST_MARK = f'"{ENCODING}"'.encode()
"""Other tools write a `manifest.json` too. This tells ours from theirs, even when it is damaged."""


def read_manifest(out: Path) -> Manifest | None:
    """The last build's manifest. None when there is none of ours."""
    folder = ContainedFolder(out)
    data = folder.read(layout.MANIFEST)
    if not data or MANIFEST_MARK not in data:
        return None
    return load_manifest(data, folder.at(layout.MANIFEST).file)


def as_last_built(settings: Settings) -> Settings:
    """The settings for reading a build: without an expand level of their own, they take that of the last build."""
    if settings.expand:
        return settings
    try:
        manifest = read_manifest(Path(settings.out))
    except RulefoldError:
        return settings  # a damaged manifest is reported when files are compared
    return replace(settings, expand=manifest.expand) if manifest else settings
