"""What one conversation has been given. Each fact is a file that is created once, so parallel hooks need no lock."""

import os
import time

from rulefold.places import file_name, project_folder

_KEPT_SECONDS = 30 * 24 * 3600


class Memory:
    def __init__(self, root: str, conversation: str) -> None:
        self._all = os.path.join(project_folder(root), "conversations")
        self._folder = os.path.join(self._all, file_name(conversation))
        os.makedirs(self._folder, mode=0o700, exist_ok=True)

    def claim(self, fact: str) -> bool:
        """True for exactly one caller."""
        try:
            with open(self._file(fact), "xb") as file:
                file.write(fact.encode(errors="replace"))
        except FileExistsError:
            return False
        return True

    def release(self, fact: str) -> bool:
        try:
            os.unlink(self._file(fact))
        except FileNotFoundError:
            return False
        return True

    def since(self, fact: str) -> float | None:
        return os.path.getmtime(self._file(fact)) if os.path.exists(self._file(fact)) else None

    def facts(self) -> list[str]:
        found = []
        for entry in os.scandir(self._folder):
            with open(entry.path, encoding="utf-8") as file:
                found.append(file.read())
        return sorted(found)

    def forget_old_conversations(self) -> None:
        for entry in os.scandir(self._all):
            if entry.path != self._folder and time.time() - entry.stat().st_mtime > _KEPT_SECONDS:
                import shutil

                shutil.rmtree(entry.path, ignore_errors=True)

    def _file(self, fact: str) -> str:
        return os.path.join(self._folder, file_name(fact))
