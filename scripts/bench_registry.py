"""Load one registry server on loopback, with 50 connections for a few seconds at a time."""

import asyncio
import json
import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from timing import environment_of

CLIENTS = 50
SECONDS = 2
ROUNDS = 3
WORKSPACE = "bench"
_BUFFER_BYTES = 1 << 24


class Load(NamedTuple):
    """How the server did under one kind of request."""

    rate: float
    """Requests a second, of all clients together."""
    median_ms: float
    slow_ms: float
    """99% of the requests took no longer."""


class _Case(NamedTuple):
    """One kind of request, as each client sends it, and the status that must come back."""

    requests: list[bytes]
    status: HTTPStatus


def measure_registry(rulefold: str, folder: Path) -> dict[str, Load]:
    """Publish the rules in `folder` to a new registry there, and measure each kind of request."""
    with publishing(rulefold, folder) as url:
        return asyncio.run(_measure_cases(urlsplit(url).port, _reader_tokens(folder)))


@contextmanager
def publishing(rulefold: str, folder: Path) -> Iterator[str]:
    """The URL of a new registry that has the rules in `folder`. That project's user is logged in."""

    def registry(*arguments: str, token: str = "") -> str:
        environment = environment_of(folder) | {"RULEFOLD_TOKEN": token}
        command = [rulefold, "registry", *arguments, "--workspace", WORKSPACE]
        done = subprocess.run(
            command, cwd=folder, env=environment, input=token, capture_output=True, text=True, check=True
        )
        return done.stdout

    def new_token(role: str) -> str:
        return json.loads(registry("token", "create", "--name", role, "--role", role, "--format", "json"))["token"]

    author, approver = new_token("propose"), new_token("approve")
    with _serving(rulefold, folder) as url:
        registry("push", "--url", url, token=author)
        registry("approve", "P-1", "--reason", "To be measured", "--url", url, token=approver)
        registry("login", "--url", url, token=author)
        yield url


def _reader_tokens(folder: Path) -> list[str]:
    """A token for each client. Making them in this process is much quicker than through the command line."""
    from rulefold.servers.registry.administration import create_token
    from rulefold.servers.registry.database import open_database

    engine = open_database(str(folder / "registry.db"))
    return [create_token(engine, WORKSPACE, f"machine {number}", "read", is_agent=True) for number in range(CLIENTS)]


@contextmanager
def _serving(rulefold: str, folder: Path) -> Iterator[str]:
    """Run a server on a free port, and give its URL."""
    command = [rulefold, "registry", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.match(r"Serving at (\S+);", server.stdout.readline())[1]
        finally:
            server.terminate()


async def _measure_cases(port: int, tokens: list[str]) -> dict[str, Load]:
    """The cases take turns, so that a busy moment hits them alike. Each keeps the round with its median rate."""

    def requests(path: str, *headers: str) -> list[bytes]:
        return [_request(path, token, *headers) for token in tokens]

    rules = f"/rules?workspace={WORKSPACE}"
    etag = await _fetch_etag(port, _request(rules, tokens[0]))
    cases = {
        "GET /health": _Case(requests("/health"), HTTPStatus.NO_CONTENT),
        "GET /rules, unchanged": _Case(requests(rules, f"If-None-Match: {etag}"), HTTPStatus.NOT_MODIFIED),
        "GET /rules, whole": _Case(requests(rules, "Accept-Encoding: gzip"), HTTPStatus.OK),
    }
    rounds: dict[str, list[Load]] = {name: [] for name in cases}
    for _ in range(ROUNDS):
        for name, case in cases.items():
            rounds[name].append(await _measure_round(port, case))
    return {name: sorted(loads)[ROUNDS // 2] for name, loads in rounds.items()}


async def _measure_round(port: int, case: _Case) -> Load:
    start = time.perf_counter()
    clients = [_repeat(port, request, case.status, until=start + SECONDS) for request in case.requests]
    delays_by_client = await asyncio.gather(*clients)
    elapsed = time.perf_counter() - start
    delays_ms = [delay * 1000 for delays in delays_by_client for delay in delays]
    *_, percentile_99 = statistics.quantiles(delays_ms, n=100)
    return Load(len(delays_ms) / elapsed, statistics.median(delays_ms), percentile_99)


async def _repeat(port: int, request: bytes, status: HTTPStatus, until: float) -> list[float]:
    """Send a request again and again on one connection, and give the seconds that each took."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=_BUFFER_BYTES)
    delays: list[float] = []
    while not delays or time.perf_counter() < until:
        start = time.perf_counter()
        writer.write(request)
        await _read_reply(reader, status)
        delays.append(time.perf_counter() - start)
    writer.close()
    return delays


async def _fetch_etag(port: int, request: bytes) -> str:
    reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=_BUFFER_BYTES)
    writer.write(request)
    head = await _read_reply(reader, HTTPStatus.OK)
    writer.close()
    return _header(head, "etag")


# HTTP is spoken by hand here, since a library would be slower than the server.


def _request(path: str, token: str, *headers: str) -> bytes:
    lines = [f"GET {path} HTTP/1.1", "Host: bench", f"Authorization: Bearer {token}", *headers]
    return ("\r\n".join(lines) + "\r\n\r\n").encode()


async def _read_reply(reader: asyncio.StreamReader, status: HTTPStatus) -> str:
    """Read a whole reply, which must have this status, and give its head."""
    head = (await reader.readuntil(b"\r\n\r\n")).decode()
    assert head.startswith(f"HTTP/1.1 {status.value}"), head
    if status == HTTPStatus.OK:
        await reader.readexactly(int(_header(head, "content-length")))
    return head


def _header(head: str, name: str) -> str:
    return re.search(rf"(?i)\n{name}: (.*)\r", head)[1]
