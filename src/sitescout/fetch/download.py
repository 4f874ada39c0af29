"""Any file by its address."""

import mimetypes
from email.message import Message
from pathlib import Path
from urllib.parse import urlsplit

import requests
import shapely

from sitescout.config.fetch import Fetch
from sitescout.errors import InputError
from sitescout.fetch import services
from sitescout.fetch.http import Client, NotFound, save
from sitescout.fetch.store import MANIFEST, Download
from sitescout.fetch.urls import file_name, public

LOOK_BACK_YEARS = 10
# Whether a shapefile is of any use without it.
_SIDECARS = {".shx": True, ".dbf": True, ".prj": False, ".cpg": False}
_SCRIPTS = (".php", ".asp", ".aspx", ".jsp", ".cgi")


def fetch_url(
    settings: Fetch,
    url: str,
    year: int | None,
    or_earlier: bool,
    area: shapely.Geometry | None,
    folder: Path,
) -> Download:
    """A whole file or, given an area, a raster's window. `year` fills in `{year}`."""
    client = Client(settings)
    if year is None:
        return Download([_fetch(client, url, area, folder)], services.today().isoformat())
    absences = []
    for tried in range(year, year - (LOOK_BACK_YEARS if or_earlier else 1), -1):
        try:
            name = _fetch(client, url.replace("{year}", str(tried)), area, folder)
            return Download([name], str(tried))
        except NotFound as absence:
            absences.append(absence)
    raise absences[0]


def _fetch(client: Client, url: str, area: shapely.Geometry | None, folder: Path) -> str:
    if area is None:
        return _fetch_whole(client, url, folder)
    from sitescout.fetch.windows import fetch_window

    file = folder / Path(file_name(urlsplit(url).path)).with_suffix(".tif")
    fetch_window(client, [url], area, file)
    return file.name


def _fetch_whole(client: Client, url: str, folder: Path) -> str:
    def read(response: requests.Response) -> Path:
        file = folder / _name(url, response)
        save(response, file)
        with file.open("rb") as stream:
            is_packed = stream.read(2) == b"\x1f\x8b"
        # A server that calls a .gz file gzip-encoded has it unpacked on the way.
        return file.rename(file.with_suffix("")) if file.suffix == ".gz" and not is_packed else file

    file = client.request(url, read)
    parts = urlsplit(url)
    if parts.path.lower().endswith(".shp"):
        for suffix, needed in _SIDECARS.items():
            cased = suffix.upper() if parts.path.endswith("SHP") else suffix
            try:
                sidecar = parts._replace(path=parts.path[: -len(suffix)] + cased).geturl()
                client.download(sidecar, file.with_suffix(cased))
            except NotFound:
                if needed:
                    raise
    return file.name


def _name(url: str, response: requests.Response) -> str:
    """A name whose extension tells the reader the format."""
    headers = Message()
    for header in ("Content-Disposition", "Content-Type"):
        headers[header] = response.headers.get(header, "application/octet-stream")
    media_type = headers.get_content_type()
    by_type = {"application/geo+json": ".geojson", "application/octet-stream": ""}.get(
        media_type, mimetypes.guess_extension(media_type) or ""
    )
    paths = [headers.get_filename(""), urlsplit(url).path, urlsplit(response.url).path]
    for name in [*map(file_name, paths), f"data{by_type}"]:
        suffix = Path(name).suffix.lower()
        if suffix[1:2].isalpha() and suffix not in _SCRIPTS:
            return f"data-{name}" if name.lower() == MANIFEST else name
    raise InputError(
        f"{public(url)} does not say what kind of file it is. Download it, name it with its "
        "extension, and use `file`"
    )
