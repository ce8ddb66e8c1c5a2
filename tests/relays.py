"""What may stand between a client and a server, on loopback: a TLS proxy, a forward proxy, a delay, a redirect."""

import http.client
import select
import socket
import ssl
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class _Relay(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_CONNECT(self):
        """Whatever host is asked for, the tunnel leads to the target."""
        self.server.seen.append((self.requestline, dict(self.headers)))
        with socket.create_connection(self.server.target) as upstream, suppress(OSError):
            self.send_response(200)
            self.end_headers()
            peer_of = {self.connection: upstream, upstream: self.connection}
            while ready := select.select(list(peer_of), [], [], 30)[0]:
                if not (data := ready[0].recv(1 << 16)):
                    break
                peer_of[ready[0]].sendall(data)

    def _pass_on(self):
        self.server.seen.append((self.requestline, dict(self.headers)))
        self.server.is_open.wait(60)
        if self.server.redirects:
            host, port = self.server.target
            self._reply(307, [("Location", f"http://{host}:{port}{self.path}"), ("Content-Length", "0")], b"")
            return
        # As nginx does by default, it names the server in Host, and adds no header about the scheme.
        headers = {name: value for name, value in self.headers.items() if name.lower() != "host"}
        upstream = http.client.HTTPConnection(*self.server.target)
        upstream.request(self.command, self.path, self.rfile.read(int(self.headers.get("Content-Length", 0))), headers)
        answer = upstream.getresponse()
        self._reply(answer.status, answer.getheaders(), answer.read())
        upstream.close()

    def _reply(self, status, headers, body):
        with suppress(OSError):  # the client may have given up
            self.send_response_only(status)
            for name, value in headers:
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_DELETE = _pass_on


@contextmanager
def relay(target_url, certificate=None, redirects=False):
    """A relay with a `url`, and the requests that it has `seen`. Clearing `is_open` holds every answer back."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Relay)
    server.target = ("127.0.0.1", urlsplit(target_url).port)
    server.seen, server.redirects, server.is_open = [], redirects, threading.Event()
    server.is_open.set()
    server.url = f"{'https' if certificate else 'http'}://127.0.0.1:{server.server_port}"
    if certificate:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        certificate.configure_cert(context)
        server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
    try:
        yield server
    finally:
        server.is_open.set()
        server.shutdown()
        server.server_close()
