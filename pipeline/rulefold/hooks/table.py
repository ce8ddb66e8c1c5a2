"""The table that `sync --hooks` compiled, as one agent sees it."""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False  # importing typing would cost more than the whole hook
if TYPE_CHECKING:
    from typing import Any

TABLE = ".rulefold/hooks.json"
FORMAT = 1


def find_root(start: str) -> str | None:
    folder = os.path.abspath(start)
    while not os.path.isfile(os.path.join(folder, TABLE)):
        if folder == (folder := os.path.dirname(folder)):
            return None
    return folder


class Table:
    def __init__(self, root: str, agent: str) -> None:
        self.root, self.agent = root, agent
        with open(os.path.join(root, TABLE), "rb") as file:
            self.options: dict[str, Any] = json.loads(file.read())
        if self.options["format"] != FORMAT:
            raise ValueError(f"{TABLE} has format {self.options['format']}; upgrade rulefold")
        self.rules = self.options
        """The synced rules, until a registry's replace them."""

    def item(self, key: str) -> dict[str, Any] | None:
        found: dict[str, Any] | None = self.rules["items"].get(key)
        return None if not found or self.agent in found.get("never", ()) else found

    def rank(self, key: str) -> int:
        """By impact, from 0; an index comes after every rule."""
        return int(self.rules["items"][key].get("rank", 99))

    def tokens(self, key: str) -> int:
        return int(self.rules["items"][key]["tokens"])

    def is_inlined(self, key: str) -> bool:
        """Whether this version of the rule already stands in the agent's entry file."""
        synced = self.options["items"].get(key, {})
        return self.agent in synced.get("always", ()) and self._is_installed(key)

    def pointer(self, key: str) -> str:
        page = self.rules["items"][key]["page"]
        if not self._is_installed(key):
            return f"run `{self.options['command']} {'pack' if '/' in key else 'index'} {key}`"
        return f"{self.home(key)}/{page}"

    def home(self, key: str) -> str:
        """Where the skill is installed for this agent or, failing that, for another."""
        homes = (self.options["homes"].get(self.agent, {}), *self.options["homes"].values())
        return str(next(filter(None, (folders.get(key.partition("/")[0]) for folders in homes)), ""))

    def text(self, key: str) -> str:
        page = self.rules["items"][key]["page"]
        if "pages" in self.rules:
            return str(self.rules["pages"][page])
        path = os.path.realpath(os.path.join(self.root, self.home(key), page))
        if not path.startswith(os.path.join(os.path.realpath(self.root), "")):
            raise ValueError(f"{page} lies outside the project")
        with open(path, encoding="utf-8") as file:
            return file.read()

    def _is_installed(self, key: str) -> bool:
        synced = self.options["items"].get(key, {})
        return bool(self.home(key)) and synced.get("version") == self.rules["items"][key]["version"]
