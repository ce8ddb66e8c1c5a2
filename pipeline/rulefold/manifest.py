"""The manifest pins every source and output of a build, and says which files are ours."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from rulefold import layout
from rulefold.catalog import Catalog
from rulefold.diagnostics import Position, failure
from rulefold.formats import load_json
from rulefold.impact import Impact
from rulefold.memo import remembered_each
from rulefold.settings import Settings
from rulefold.text import as_text, sha256
from rulefold.tokens import ENCODING, count_tokens

FORMAT = 1


class FilePin(Struct, frozen=True):
    sha256: str
    bytes: int
    tokens: int


class SkillPin(Struct, frozen=True):
    digest: str


class Manifest(Struct, frozen=True):
    format: int
    encoding: str
    skills: dict[str, SkillPin]
    files: dict[str, FilePin]
    sources: dict[str, str] = {}
    expand: Impact = Impact.HIGH


def pin(files: Mapping[str, bytes], sources: Mapping[str, bytes], catalog: Catalog, settings: Settings) -> Manifest:
    def pins_of(contents: Sequence[bytes]) -> list[FilePin]:
        counts = count_tokens([as_text(data) or "" for data in contents], settings.tokenizer)
        return [FilePin(sha256(data), len(data), tokens) for data, tokens in zip(contents, counts, strict=True)]

    return Manifest(
        format=FORMAT,
        encoding=ENCODING,
        skills={name: SkillPin(skill.digest) for name, skill in catalog.skills.items()},
        files=dict(zip(files, remembered_each(list(files.values()), pins_of), strict=True)),
        sources={path: sha256(data) for path, data in sources.items()},
        expand=settings.expand_level,
    )


def load_manifest(data: bytes, file: str) -> Manifest:
    manifest = load_json(data, Manifest, file)
    if manifest.format != FORMAT:
        message = f"the manifest has format {manifest.format}; this rulefold reads format {FORMAT}"
        raise failure("newer-format", Position(file), message, "Upgrade rulefold.")
    return manifest


class LayerSize(Struct, frozen=True):
    layer: str
    files: int
    bytes: int
    tokens: int


def layer_sizes(manifest: Manifest, catalog: Catalog) -> list[LayerSize]:
    names = {
        layout.ROUTER: "routers",
        layout.INDEX: "indexes",
        layout.INDEXES: "indexes",
        layout.CONTRACTS: "contracts",
        layout.RULES: "full rules",
    }
    names |= {skill.handbook: "handbooks" for skill in catalog.skills.values()}
    layers: dict[str, list[FilePin]] = {name: [] for name in (*names.values(), "other")}
    for path, file in manifest.files.items():
        layers[names.get(path.split("/")[1], "other") if path.endswith(".md") else "other"].append(file)
    return [
        LayerSize(name, len(files), sum(file.bytes for file in files), sum(file.tokens for file in files))
        for name, files in layers.items()
        if files
    ]
