"""The registry's files and their past, as a copy sees them."""

from collections.abc import Iterable

from rulefold.project.registry.client import Client, RemoteSources
from rulefold.project.registry.copies.record import NO_FILE, FileBase
from rulefold.project.registry.merging import content_hash


class PublishedPast:
    """One rule set, and every version that its files have had. Other versions' contents are fetched when needed."""

    def __init__(self, client: Client, sources: RemoteSources, merged_pushes: list[tuple[str, FileBase]]) -> None:
        self.sources = sources
        self.merged_pushes = merged_pushes
        self._client = client
        self._fetched: dict[tuple[str, int], bytes | None] = {}

    def base(self, path: str) -> FileBase:
        """A file as this rule set has it."""
        file = self.sources.file(path)
        return FileBase(file.version, content_hash(file.content))

    def versions(self, path: str) -> list[FileBase]:
        """Every version of a file, oldest first."""
        return [FileBase(number, file_hash) for number, file_hash in enumerate(self.sources.file(path).hashes, 1)]

    def rule_set_of(self, path: str, version: int) -> int:
        """The rule set that published a version. It is 0 where the server is too old to say."""
        rule_sets = self.sources.file(path).rule_sets
        return rule_sets[version - 1] if 1 <= version <= len(rule_sets) else 0

    def last_reached(self, path: str, hashes: Iterable[str], start: FileBase = NO_FILE) -> FileBase:
        """The version that a file had reached once it had held these contents, in this order.

        After a rollback, two versions are alike, and only the order tells which of them a content was.
        """
        as_pushed = [base for its_path, base in self.merged_pushes if its_path == path and self.recognised(path, base)]
        known = [*self.versions(path), *as_pushed]
        reached = start
        for held in hashes:
            if held != reached.hash:
                reached = next(
                    (base for base in known if base.version > reached.version and base.hash == held), reached
                )
        return reached

    def was_rolled_back(self, path: str, base: FileBase) -> bool:
        """Whether a later version is just what the file was before this one."""
        hashes = self.sources.file(path).hashes
        return base.version > 1 and hashes[base.version - 2] in hashes[base.version :]

    def recognised(self, path: str, base: FileBase) -> FileBase | None:
        """A recorded base as this registry numbers it. None if it has no such version, as after a restored backup."""
        if base == NO_FILE:
            return base
        from_there_on = self.versions(path)[base.version - 1 :]
        if base.content is not None:
            return base if from_there_on else None
        return next((version for version in from_there_on if version.hash == base.hash), None)

    def content(self, path: str, base: FileBase) -> bytes | None:
        if not base.hash or base.content is not None:
            return base.content
        if base.hash == self.base(path).hash:
            return self.sources.file(path).content
        if (path, base.version) not in self._fetched:
            self._fetched[path, base.version] = self._client.source_at(path, base.version)
        return self._fetched[path, base.version]
