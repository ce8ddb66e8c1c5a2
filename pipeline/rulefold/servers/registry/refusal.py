"""How any part of the registry says no. `app` turns it into an answer, and the CLI into a diagnostic."""

from http import HTTPStatus


class Refusal(Exception):
    """A request that cannot be granted, with its HTTP status."""

    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status
