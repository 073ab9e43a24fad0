"""The viewer's HTTP server. A camera's pictures are private, so it serves only its own page."""

import json
import re
import socketserver
import sys
import threading
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

from ....cascades.errors import UcascadeError

_FILES = {
    "/": ("page.html", "text/html"),
    "/page.js": ("page.js", "text/javascript"),
    "/page.css": ("page.css", "text/css"),
}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = sys.platform != "win32"  # there it would let two servers share a port

    def __init__(
        self,
        port: int,
        state: Callable[[int], dict[str, Any]],
        set_threshold: Callable[[int, int], bool],
    ) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise UcascadeError(
                f"cannot serve the page on port {port}: {error.strerror}"
            ) from error
        self.state, self.set_threshold = state, set_threshold
        self.url = f"http://127.0.0.1:{self.server_address[1]}/"
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a tab that was closed
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: Server  # pyright: ignore[reportIncompatibleVariableOverride]
    timeout = 30

    def do_GET(self) -> None:
        if not self._is_from_our_page():
            self.send_error(HTTPStatus.FORBIDDEN)
        elif self.path in _FILES:
            name, kind = _FILES[self.path]
            self._reply(Path(__file__).with_name(name).read_bytes(), kind)
        elif found := re.fullmatch(r"/state(?:\?shown=([0-9]{1,12}))?", self.path):
            state = self.server.state(int(found[1] or 0))
            self._reply(json.dumps(state).encode(), "application/json")
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def do_PUT(self) -> None:
        """A PUT, because no other site's page can send one without asking first."""
        found = re.fullmatch(r"/threshold/([0-9]{1,3})/(-?[0-9]{1,9})", self.path)
        if not self._is_from_our_page():
            self.send_error(HTTPStatus.FORBIDDEN)
        elif found and self.server.set_threshold(int(found[1]), int(found[2])):
            self._reply(b"{}", "application/json")
        else:
            self.send_error(HTTPStatus.BAD_REQUEST)

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not worth a line each."""

    def _is_from_our_page(self) -> bool:
        """Another site can point its own name at this computer, but cannot claim ours.

        Any port will do, so that the page can be reached through an SSH tunnel.
        """
        host = self.headers.get("Host", "")
        is_local = re.fullmatch(r"(127\.0\.0\.1|localhost)(:[0-9]+)?", host)
        return bool(is_local) and self.headers.get("Origin") in (None, f"http://{host}")

    def _reply(self, body: bytes, kind: str) -> None:
        self.send_response(HTTPStatus.OK)
        headers = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (_HEADERS | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
