"""One HTTP request. It follows no redirect, which would carry the token to another host. The hook imports this."""

import gzip
import http.client
import os
from urllib.parse import urlsplit

TOKEN_VARIABLE = "RULEFOLD_TOKEN"
_REPLY_BYTES = 256 << 20


def request(
    url: str, method: str, target: str, seconds: float, body: bytes | None = None, etag: str = ""
) -> tuple[int, str, bytes]:
    """The status, the ETag and the body. Raises OSError when there is no answer."""
    try:
        address = urlsplit(url)
        kinds = {"http": http.client.HTTPConnection, "https": http.client.HTTPSConnection}
        if address.scheme not in kinds or not address.hostname:
            raise ValueError("the address must start with http:// or https://")
        token = os.environ.get(TOKEN_VARIABLE, "").strip()
        if not (token.isascii() and token.isprintable()):
            raise ValueError(f"{TOKEN_VARIABLE} holds no token")
        headers = {"Authorization": f"Bearer {token}", "Accept-Encoding": "gzip", "Content-Type": "application/json"}
        connection = kinds[address.scheme](address.hostname, address.port, timeout=seconds)
        try:
            connection.request(
                method, address.path.rstrip("/") + target, body, headers | ({"If-None-Match": etag} if etag else {})
            )
            reply = connection.getresponse()
            stream = gzip.GzipFile(fileobj=reply) if reply.getheader("Content-Encoding") == "gzip" else reply
            return reply.status, reply.getheader("ETag", ""), stream.read(_REPLY_BYTES)
        finally:
            connection.close()
    except (http.client.HTTPException, ValueError, EOFError) as error:
        raise OSError(str(error) or type(error).__name__) from None
