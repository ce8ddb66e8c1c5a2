"""One HTTP request to a registry, with this machine's token. The hook imports this, so it imports little.

It follows no redirect, which would carry the token to another host.
"""

import gzip
import http.client
import os
from urllib.parse import SplitResult, urlsplit

from rulefold.base.records import PlainRecord

TOKEN_VARIABLE = "RULEFOLD_TOKEN"
_MAX_REPLY_BYTES = 256 << 20
_CONNECTION_BY_SCHEME: dict[str, type[http.client.HTTPConnection]] = {
    "http": http.client.HTTPConnection,
    "https": http.client.HTTPSConnection,
}


class HttpReply(PlainRecord):
    """What a server answered. The body is already unzipped."""

    status: int
    etag: str
    body: bytes


def request(url: str, method: str, target: str, seconds: float, body: bytes | None = None, etag: str = "") -> HttpReply:
    """Ask the registry at `url` for `target`, a path with its query. Raises OSError when there is no answer."""
    try:
        address = urlsplit(url)
        connection = _connection_to(address, seconds)
        try:
            connection.request(method, address.path.rstrip("/") + target, body, _headers(etag))
            return _read(connection.getresponse())
        finally:
            connection.close()
    except (http.client.HTTPException, ValueError, EOFError) as error:
        raise OSError(str(error) or type(error).__name__) from None


def _connection_to(address: SplitResult, seconds: float) -> http.client.HTTPConnection:
    if address.scheme not in _CONNECTION_BY_SCHEME or not address.hostname:
        raise ValueError("the address must start with http:// or https://")
    return _CONNECTION_BY_SCHEME[address.scheme](address.hostname, address.port, timeout=seconds)


def _headers(etag: str) -> dict[str, str]:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not (token.isascii() and token.isprintable()):
        raise ValueError(f"{TOKEN_VARIABLE} holds no token")
    headers = {"Authorization": f"Bearer {token}", "Accept-Encoding": "gzip", "Content-Type": "application/json"}
    if etag:
        headers["If-None-Match"] = etag
    return headers


def _read(response: http.client.HTTPResponse) -> HttpReply:
    is_zipped = response.getheader("Content-Encoding") == "gzip"
    stream = gzip.GzipFile(fileobj=response) if is_zipped else response
    return HttpReply(status=response.status, etag=response.getheader("ETag", ""), body=stream.read(_MAX_REPLY_BYTES))
