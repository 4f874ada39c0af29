"""The one way out to the network: identified, paced, with bounded retries and no key in errors."""

import io
import re
import time
from collections.abc import Callable
from contextlib import nullcontext
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit
from xml.etree import ElementTree

import requests

from sitescout.config.fetch import Fetch
from sitescout.errors import InputError
from sitescout.fetch.limits import Pace
from sitescout.fetch.urls import public

T = TypeVar("T")
MAX_WAIT_S = 120
# Overpass frees a slot only some tens of seconds after a large query.
_SLOT_PATIENCE = 15
_BUSY = (408, 429, 500, 502, 503, 504)
_WEB_PAGE = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*|<!--.*?-->\s*)*<(!doctype\s+html|html|head|body|script)\b",
    re.IGNORECASE | re.DOTALL,
)
# How ArcGIS, S3 and map servers report an error, often as HTTP 200.
_ERROR_REPORT = re.compile(
    rb'\s*(\{\s*"error"\s*:|(<\?xml[^>]*>\s*)?<(Error|[\w:]*ExceptionReport)\b)'
)


class Busy(Exception):
    """A fault that may pass, if given `patience` times the first wait."""

    def __init__(self, reason: str, patience: float = 1, wait_s: float = 0) -> None:
        super().__init__(reason)
        self.patience, self.wait_s = patience, wait_s


class NotFound(InputError):
    """The server has no such file."""


class Client:
    def __init__(
        self,
        settings: Fetch,
        pace: Pace | None = None,
        before_request: Callable[[], None] = lambda: None,
    ) -> None:
        self.settings, self._pace, self._before_request = settings, pace, before_request
        # Longer than a service is asked to work, so that its own account of a timeout arrives.
        self._timeout_s = settings.timeout_s * 1.1
        self._session = requests.Session()
        self._session.headers["User-Agent"] = f"sitescout/{version('sitescout')} (site selection)"

    def request(
        self,
        url: str,
        read: Callable[[requests.Response], T],
        explained: tuple[int, ...] = (),
        **options: Any,
    ) -> T:
        """`read`'s result for an answer that is good, or has one of the `explained` statuses.

        `read` raises Busy to have the request made again.
        """
        for attempt in range(self.settings.retries + 1):
            try:
                return self._try(url, read, explained, options)
            except Busy as busy:
                reason, first_s = str(busy), self.settings.retry_wait_s
                wait_s = max(first_s * 2**attempt, first_s * busy.patience, busy.wait_s)
            if attempt < self.settings.retries:
                time.sleep(min(wait_s, MAX_WAIT_S))
        raise InputError(
            f"{public(url)} failed {self.settings.retries + 1} times, the last with: {reason}. "
            "Check the connection and run again; finished snapshots are kept"
        )

    def _try(
        self,
        url: str,
        read: Callable[[requests.Response], T],
        explained: tuple[int, ...],
        options: dict[str, Any],
    ) -> T:
        method = "POST" if "data" in options else "GET"
        with self._pace.turn() if self._pace else nullcontext():
            self._before_request()
            try:
                with self._session.request(
                    method, url, stream=True, timeout=self._timeout_s, **options
                ) as response:
                    if response.status_code not in explained:
                        _check_status(url, response)
                    return read(response)
            except requests.RequestException as error:
                # Its text holds the whole address, and so the key.
                raise Busy(type(error).__name__) from None

    def json(self, url: str, **parameters: object) -> Any:
        return self.request(url, read_json, params=parameters)

    def download(self, url: str, file: Path) -> None:
        self.request(url, lambda response: save(response, file))

    def list_bucket(self, bucket_url: str, prefix: str) -> list[str]:
        """The keys in a public S3 bucket that start with `prefix`."""
        keys: list[str] = []
        parameters = {"list-type": "2", "prefix": prefix}
        while True:
            listing = self.request(f"{bucket_url}/", _read_listing, params=parameters)
            keys += [key.text or "" for key in listing.iterfind("{*}Contents/{*}Key")]
            if not (token := listing.findtext("{*}NextContinuationToken")):
                return sorted(keys)
            parameters["continuation-token"] = token

    def open(self, url: str, spare: Path) -> "RemoteFile | Path":
        """A file to read in parts or, if the server sends only the whole, its copy at `spare`."""

        def read(response: requests.Response) -> RemoteFile | Path:
            if response.status_code != requests.codes.partial_content:
                save(response, spare)
                return spare
            _refuse_web_page(url, response.content)
            return RemoteFile(self, url, int(response.headers["Content-Range"].split("/")[1]))

        return self.request(url, read, headers=_range_headers(0, 1024))


class RemoteFile(io.RawIOBase):
    """A file on a server that answers range requests."""

    def __init__(self, client: Client, url: str, size: int) -> None:
        self.client, self.url, self.size = client, url, size
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = (0, self._position, self.size)[whence] + offset
        return self._position

    def readinto(self, buffer: Any) -> int:
        length = min(len(buffer), self.size - self._position)
        if length <= 0:
            return 0

        def read(response: requests.Response) -> bytes:
            is_part = response.status_code == requests.codes.partial_content
            if not is_part or len(response.content) != length:
                raise Busy("an answer that is not the part asked for")
            return response.content

        headers = _range_headers(self._position, length)
        buffer[:length] = self.client.request(self.url, read, headers=headers)
        self._position += length
        return length


def read_json(response: requests.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        raise Busy("an answer that is not JSON") from None


def save(response: requests.Response, file: Path) -> None:
    """Write the body, unless it is empty or a web page."""
    with file.open("w+b") as stream:
        for chunk in response.iter_content(1 << 20):
            stream.write(chunk)
        stream.seek(0)
        start = stream.read(4096)
    if not start:
        raise Busy("an empty answer")
    _refuse_web_page(response.url, start)


def is_web_page(start: bytes) -> bool:
    return bool(_WEB_PAGE.match(start))


def _refuse_web_page(url: str, start: bytes) -> None:
    if _ERROR_REPORT.match(start):
        raise InputError(f"{public(url)} sent an error report, not data; open it in a browser")
    if is_web_page(start):
        raise InputError(
            f"{public(url)} sent a web page, not data: probably a login, a form or an error. "
            "Give the address of the file itself, or download it in a browser and use `file`"
        )


def _range_headers(start: int, length: int) -> dict[str, str]:
    return {"Range": f"bytes={start}-{start + length - 1}", "Accept-Encoding": "identity"}


def _read_listing(response: requests.Response) -> ElementTree.Element:
    try:
        listing = ElementTree.fromstring(response.content)
        if listing.tag.endswith("ListBucketResult"):
            return listing
    except ElementTree.ParseError:
        pass
    raise Busy("an answer that is not a list of files")


def _check_status(url: str, response: requests.Response) -> None:
    status = response.status_code
    if status in _BUSY:
        asked = response.headers.get("Retry-After", "")
        patience = _SLOT_PATIENCE if status == requests.codes.too_many_requests else 1
        raise Busy(f"HTTP {status}", patience, int(asked) if asked.isdigit() else 0)
    if status in (404, 410):
        raise NotFound(f"{public(url)} does not exist (HTTP {status}); check the address")
    if status in (401, 403):
        raise InputError(
            f"{urlsplit(url).hostname} refused {public(url)} (HTTP {status}). If it needs a login, "
            "or the link has expired, download the file in a browser and use `file`"
        )
    if status >= 400:
        raise InputError(f"{public(url)} refused the request (HTTP {status}); check the address")
