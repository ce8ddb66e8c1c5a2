"""Load one registry server on loopback, with 50 connections for a few seconds at a time."""

import asyncio
import os
import re
import statistics
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

CLIENTS, SECONDS, ROUNDS = 50, 2, 3


class Load(NamedTuple):
    rate: float
    median_ms: float
    slow_ms: float


def measure_registry(rulefold: str, folder: Path) -> dict[str, Load]:
    def registry(*arguments: str, token: str = "") -> str:
        environment = {"HOME": str(folder), "PATH": os.environ["PATH"], "RULEFOLD_TOKEN": token}
        command = [rulefold, "registry", *arguments, "--workspace", "bench"]
        return subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, check=True
        ).stdout.strip()

    author, approver = (registry("token", "create", "--name", role, "--role", role) for role in ("propose", "approve"))
    readers = _reader_tokens(folder)
    with subprocess.Popen(
        [rulefold, "registry", "serve", "--port", "0"], cwd=folder, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().split()[2].rstrip(";")
            registry("push", "--url", url, token=author)
            registry("approve", "P-1", "--reason", "To be measured", "--url", url, token=approver)
            return asyncio.run(_loads(int(url.rpartition(":")[2]), readers))
        finally:
            server.terminate()


def _reader_tokens(folder: Path) -> list[str]:
    from rulefold.servers.registry.access import create_token
    from rulefold.servers.registry.database import open_database

    engine = open_database(str(folder / "registry.db"))
    return [create_token(engine, "bench", f"machine {number}", "read", True) for number in range(CLIENTS)]


async def _loads(port: int, tokens: list[str]) -> dict[str, Load]:
    def requests(path: str, more: str = "") -> list[bytes]:
        return [
            f"GET {path} HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer {token}\r\n{more}\r\n".encode()
            for token in tokens
        ]

    rules = "/rules?workspace=bench"
    _, head = await _client(port, requests(rules)[0], 200, 0)
    etag = re.findall(r'(?i)etag: (".*")', head)[0]
    cases = {
        "GET /health": (requests("/health"), 204),
        "GET /rules, unchanged": (requests(rules, f"If-None-Match: {etag}\r\n"), 304),
        "GET /rules, whole": (requests(rules, "Accept-Encoding: gzip\r\n"), 200),
    }
    rounds: dict[str, list[Load]] = {name: [] for name in cases}
    for name, (sent, status) in list(cases.items()) * ROUNDS:
        start = time.perf_counter()
        results = await asyncio.gather(*(_client(port, request, status, start + SECONDS) for request in sent))
        delays = [delay * 1000 for held, _ in results for delay in held]
        rate = len(delays) / (time.perf_counter() - start)
        rounds[name].append(Load(rate, statistics.median(delays), statistics.quantiles(delays, n=100)[98]))
    return {name: sorted(held)[ROUNDS // 2] for name, held in rounds.items()}


async def _client(port: int, request: bytes, status: int, until: float) -> tuple[list[float], str]:
    """The delay of each request, and the last reply's head. An HTTP library would be slower than the server."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=1 << 24)
    delays: list[float] = []
    while (start := time.perf_counter()) < until or not delays:
        writer.write(request)
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        assert head.startswith(f"HTTP/1.1 {status}"), head
        if status == 200:
            await reader.readexactly(int(re.findall(r"(?i)content-length: (\d+)", head)[0]))
        delays.append(time.perf_counter() - start)
    writer.close()
    return delays, head
