"""The user's own folders. Nothing that differs between machines is written into a project."""

import os


def cache_folder() -> str:
    return _folder("XDG_CACHE_HOME", ".cache")


def state_folder() -> str:
    return _folder("XDG_STATE_HOME", ".local/state")


def _folder(variable: str, default: str) -> str:
    return os.path.join(os.environ.get(variable) or os.path.join(os.path.expanduser("~"), default), "rulefold")
