"""The registry's files and their past, as a copy sees them."""

from collections.abc import Iterable

from rulefold.project.registry.client import Client, RemoteSources
from rulefold.project.registry.copies.record import NO_FILE, FileBase
from rulefold.project.registry.merging import content_hash


class PublishedPast:
    """One rule set, and every version that its files have had. Other versions' contents are fetched when needed."""

    def __init__(self, client: Client, sources: RemoteSources) -> None:
        self.sources = sources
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

    def last_reached(self, path: str, hashes: Iterable[str]) -> FileBase:
        """The version that a file had reached once it had held these contents, in this order.

        After a rollback, two versions are alike, and only the order tells which of them a content was.
        """
        reached = NO_FILE
        versions = self.versions(path)
        for held in hashes:
            if held != reached.hash:
                reached = next((later for later in versions[reached.version :] if later.hash == held), reached)
        return reached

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
