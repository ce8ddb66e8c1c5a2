"""One HTTP request to a registry. It follows no redirect, which could carry the token to another host.

The hook imports this in a project that has a registry. Of the usual libraries, urllib3 is the quickest to import.
"""

import ipaddress
import os
from urllib.parse import unquote

import urllib3
from urllib3.util import Url

from rulefold.base.records import PlainRecord

_MAX_REPLY_BYTES = 512 << 20  # the largest sources, in base64


class HttpReply(PlainRecord):
    """What a server answered. The body is already unzipped."""

    status: int
    etag: str
    location: str
    body: bytes


def request(
    url: str, token: str, method: str, target: str, seconds: float, body: bytes | None = None, etag: str = ""
) -> HttpReply:
    """Ask the registry at `url` for `target`, a path with its query. Raises OSError when there is no answer."""
    if not (token.isascii() and token.isprintable()):
        raise OSError("the token holds characters that no token has")
    headers = {"Authorization": f"Bearer {token}", "Accept-Encoding": "gzip", "Content-Type": "application/json"}
    if etag:
        headers["If-None-Match"] = etag
    try:
        with _connections_to(urllib3.util.parse_url(url)) as connections:
            response = connections.request(
                method,
                url.rstrip("/") + target,
                body=body,
                headers=headers,
                timeout=seconds,
                retries=False,
                redirect=False,
                preload_content=False,
            )
            with response:
                return HttpReply(
                    status=response.status,
                    etag=response.headers.get("ETag", ""),
                    location=response.headers.get("Location", ""),
                    body=response.read(_MAX_REPLY_BYTES),
                )
    except (urllib3.exceptions.HTTPError, ValueError) as error:
        raise _without_wrappings(error) from None


def _connections_to(address: Url) -> urllib3.PoolManager:
    if address.scheme not in ("http", "https") or not address.host:
        raise ValueError("the address must start with http:// or https://")
    proxy = _proxy_for(address)
    if proxy is None:
        return urllib3.PoolManager()
    headers = urllib3.make_headers(proxy_basic_auth=unquote(proxy.auth)) if proxy.auth else None
    return urllib3.ProxyManager(proxy._replace(auth=None).url, proxy_headers=headers)


def _proxy_for(address: Url) -> Url | None:
    """The proxy that the environment names. Plain HTTP to this machine takes none, which would see the token."""
    is_any_named = any(name.lower().endswith("_proxy") for name in os.environ)
    if not is_any_named or (address.scheme == "http" and _is_this_machine(address.host or "")):
        return None
    from urllib.request import getproxies, proxy_bypass  # slow to import, and most machines have no proxy

    proxy = getproxies().get(address.scheme or "")
    if not proxy or proxy_bypass(address.netloc or ""):
        return None
    return urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")


def _is_this_machine(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def _without_wrappings(error: Exception) -> OSError:
    """What the system said, without the library's wrappings."""
    cause: BaseException = error
    while cause.__cause__:
        cause = cause.__cause__
    words = str(cause) or type(cause).__name__
    if isinstance(error, urllib3.exceptions.ProxyError):
        words = f"through the proxy, {words}"
    return TimeoutError(words) if isinstance(cause, TimeoutError) else OSError(words)
