"""The last stage: pin every source and output in the manifest."""

import hashlib
from collections.abc import Mapping, Sequence

from rulefold.base.gist import gist_checksum, may_be_formatted
from rulefold.base.memo import remembered_each
from rulefold.base.settings import Settings, Tokenizer
from rulefold.base.text import as_text, canonical, sha256
from rulefold.base.tokens import ENCODING, chapters, count_tokens
from rulefold.model.catalog import Catalog
from rulefold.model.manifest import FORMAT, FilePin, Manifest, SkillPin

_COUNTED_IN_CHAPTERS = 16_000  # bytes


def pin(files: Mapping[str, bytes], sources: Mapping[str, bytes], catalog: Catalog, settings: Settings) -> Manifest:
    """A copied file is pinned with plain line breaks, so that the manifest is the same in every checkout."""
    contents = {path: canonical(data) for path, data in files.items()}
    hashes = {path: hashlib.sha256(data).digest() for path, data in contents.items()}
    gists = _gist_checksums({path: data for path, data in contents.items() if may_be_formatted(path)}, hashes)
    tokens = _token_counts({hashes[path]: data for path, data in contents.items()}, settings.tokenizer)
    return Manifest(
        format=FORMAT,
        encoding=ENCODING,
        skills={name: SkillPin(skill.digest) for name, skill in catalog.skills.items()},
        files={path: FilePin(hashes[path].hex(), len(data), tokens[hashes[path]]) for path, data in contents.items()},
        sources={path: sha256(data) for path, data in sources.items()},
        expand=settings.expand_level,
        gists=gists,
    )


def _gist_checksums(files: Mapping[str, bytes], hashes: Mapping[str, bytes]) -> dict[str, str]:
    def work_out(paths: Sequence[str]) -> list[str]:
        return [gist_checksum(path, files[path]) for path in paths]

    paths_by_key = {hashes[path] + path.encode(): path for path in files}
    return dict(zip(files, remembered_each(str, paths_by_key, work_out).values(), strict=True))


def _token_counts(files: Mapping[bytes, bytes], tokenizer: Tokenizer) -> dict[bytes, int]:
    """The count of each file, both by the file's hash."""

    def count(parts: Sequence[bytes]) -> list[int]:
        return count_tokens([as_text(part) or "" for part in parts], tokenizer)

    parts_by_key: dict[bytes, bytes] = {}
    keys_by_file = {}
    for file, data in files.items():
        keyed_parts = [(part_hash + tokenizer.encode(), part) for part_hash, part in _counted_parts(file, data)]
        parts_by_key.update(keyed_parts)
        keys_by_file[file] = [key for key, _part in keyed_parts]
    counts = remembered_each(int, parts_by_key, count)
    return {file: sum(counts[key] for key in keys) for file, keys in keys_by_file.items()}


def _counted_parts(file_hash: bytes, data: bytes) -> list[tuple[bytes, bytes]]:
    """Each with its hash. A handbook changes with every rule, so a large file's chapters are remembered one by one."""
    if len(data) < _COUNTED_IN_CHAPTERS:
        return [(file_hash, data)]
    parts = [chapter.encode() for chapter in chapters(as_text(data) or "")]
    return [(hashlib.sha256(part).digest(), part) for part in parts]
