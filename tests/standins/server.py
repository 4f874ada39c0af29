"""An HTTP server on loopback that records what it is asked, and fails when told to."""

import json
import re
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from sitescout.fetch.services import ADDRESSES

WEB_PAGE = b"<!DOCTYPE html>\n<html><body>Please sign in</body></html>"


@dataclass
class Request:
    path: str
    query: dict
    headers: dict
    time: float


@dataclass
class Reply:
    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut_at: int | None = None
    """Where the connection breaks."""


def as_json(value):
    return Reply(json.dumps(value, ensure_ascii=False).encode())


class Service:
    """`faults` answer the next requests in place of the service; None lets one through."""

    def __init__(self):
        self.requests, self.faults, self.sent_bytes, self.url = [], [], 0, None

    def answer(self, request):
        raise NotImplementedError


class Files(Service):
    """Files by their path, listed as a public S3 bucket lists them, two to a page."""

    def __init__(self, files=(), ranges=True):
        super().__init__()
        self.files, self.ranges = dict(files), ranges

    def answer(self, request):
        if "list-type" in request.query:
            return self._listing(request.query)
        data = self.files.get(request.path[1:])
        if data is None:
            return Reply(WEB_PAGE, 404)
        if isinstance(data, Reply):
            return data
        if self.ranges and "Range" in request.headers:
            start, end = map(int, re.findall(r"\d+", request.headers["Range"]))
            end = min(end, len(data) - 1)
            span = {"Content-Range": f"bytes {start}-{end}/{len(data)}"}
            return Reply(data[start : end + 1], 206, span)
        return Reply(data)

    def _listing(self, query):
        keys = sorted(key for key in self.files if key.startswith(query["prefix"]))
        start = int(query.get("continuation-token", 0))
        body = "".join(f"<Contents><Key>{key}</Key></Contents>" for key in keys[start : start + 2])
        if start + 2 < len(keys):
            body += f"<NextContinuationToken>{start + 2}</NextContinuationToken>"
        space = "http://s3.amazonaws.com/doc/2006-03-01/"
        return Reply(f'<ListBucketResult xmlns="{space}">{body}</ListBucketResult>'.encode())


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = 1 << 16

    def handle(self):
        with suppress(ConnectionError):  # a client that was killed
            super().handle()

    def do_GET(self):
        parts, service = urlsplit(self.path), self.server.service
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        query = dict(parse_qsl(form or parts.query))
        request = Request(parts.path, query, dict(self.headers), time.monotonic())
        service.requests.append(request)
        reply = (service.faults and service.faults.pop(0)) or service.answer(request)
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(reply.body), **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        service.sent_bytes += len(reply.body)
        self.wfile.write(reply.body[: reply.cut_at])
        self.close_connection = reply.cut_at is not None

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def serve(**services):
    """Serve each service under its name in the config, and yield the variables that point there."""
    servers = []
    try:
        for service in dict.fromkeys(services.values()):
            server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
            server.service, service.url = service, f"http://127.0.0.1:{server.server_port}"
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            servers.append(server)
        yield {f"SITESCOUT_{name.upper()}_URL": service.url for name, service in services.items()}
    finally:
        for server in servers:
            server.shutdown()
            server.server_close()


@contextmanager
def serve_all(state_folder, **services):
    """As `serve`, but no service is left at its live address, and no real key or budget is used."""
    with serve(**dict.fromkeys(ADDRESSES, Files()) | services) as variables:
        keys = {"AMAP_KEY": "", "CENSUS_API_KEY": ""}
        yield variables | keys | {"XDG_STATE_HOME": str(state_folder), "no_proxy": "127.0.0.1"}
