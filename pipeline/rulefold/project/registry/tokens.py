"""This machine's token for a registry: from the environment, or else as `login` stored it.

Some agents hide the variable from an MCP server. The hook imports this, so it imports little.
"""

import os

from rulefold.base.places import file_name, state_folder

TOKEN_VARIABLE = "RULEFOLD_TOKEN"


def token_for(url: str) -> str:
    """It is empty when there is none."""
    return os.environ.get(TOKEN_VARIABLE, "").strip() or _stored_token(url)


def store_token(url: str, token: str) -> str:
    """Keep a token in a file that only this user can read, and return the file's path."""
    file = _token_file(url)
    os.makedirs(os.path.dirname(file), mode=0o700, exist_ok=True)
    with open(file, "w", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as stored:
        stored.write(f"{_address(url)}\n{token}\n")
    return file


def forget_token(url: str) -> bool:
    """Delete the stored token, and say whether there was one."""
    try:
        os.unlink(_token_file(url))
    except FileNotFoundError:
        return False
    return True


def _stored_token(url: str) -> str:
    """A project chooses the address, so the file's name alone must not decide who gets the token."""
    try:
        with open(_token_file(url), encoding="utf-8", errors="replace") as stored:
            address, _, token = stored.read().partition("\n")
    except OSError:
        return ""
    return token.strip() if address == _address(url) else ""


def _token_file(url: str) -> str:
    return os.path.join(state_folder(), "tokens", file_name(_address(url)))


def _address(url: str) -> str:
    return url.rstrip("/")
