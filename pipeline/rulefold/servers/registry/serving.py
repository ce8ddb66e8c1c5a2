"""Running the registry as a server."""

import socket
from collections.abc import Callable

import sqlalchemy as sa
import uvicorn

from rulefold.servers.registry.app import create_app


def run_server(engine: sa.Engine, host: str, port: int, announce: Callable[[str], None]) -> None:
    """Serve until the process is told to stop. `announce` gets the URL once it listens; port 0 picks a free one."""
    server = uvicorn.Server(uvicorn.Config(create_app(engine), log_level="warning", access_log=False))
    is_ipv6 = ":" in host
    listener = socket.create_server((host, port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET)
    _, bound_port, *_ = listener.getsockname()
    host_in_url = f"[{host}]" if is_ipv6 else host
    announce(f"http://{host_in_url}:{bound_port}")
    server.run([listener])
