"""The one routine for remote rasters: keep just an area's window, cell for cell."""

import io
import math
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import rasterio
import shapely
from rasterio.enums import MaskFlags
from rasterio.merge import merge
from rasterio.warp import transform_bounds
from rasterio.windows import Window

from sitescout.errors import InputError
from sitescout.fetch.http import Client, NotFound, RemoteFile
from sitescout.fetch.urls import public
from sitescout.sources.limits import MAX_RASTER_PIXELS, check_limit

# Cells kept beyond the area, so that interpolation at its edge has neighbours.
PAD_CELLS = 2
_READ_AHEAD_BYTES = 1 << 16


def fetch_window(
    client: Client, urls: list[str], area: shapely.Geometry, file: Path, may_be_absent: bool = False
) -> None:
    """Write the window from GeoTIFFs, zipped or not, that share one grid."""
    with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
        parts, absent = [], 0
        for number, url in enumerate(urls):
            part = Path(scratch, f"{number}.tif")
            try:
                with _open(client, url, Path(scratch, f"whole-{number}")) as raster:
                    if raster.crs is None:
                        raise InputError(f"{public(url)} has no CRS; name it with `datum`")
                    parts += [part] if _copy_window(raster, area, part) else []
            except NotFound:
                absent += 1
                if not may_be_absent or absent == len(urls):
                    raise
        if not parts:
            raise InputError(f"{', '.join(map(public, urls))} lies outside the study area")
        if len(parts) == 1:
            parts[0].rename(file)
        else:
            merge(parts, dst_path=file)


@contextmanager
def _open(client: Client, url: str, spare: Path) -> Iterator[rasterio.DatasetReader]:
    failures: list[InputError] = []
    try:
        if urlsplit(url).path.lower().endswith(".zip"):
            client.download(url, spare)
            found: RemoteFile | Path | str = _zipped_raster(url, spare)
        else:
            found = client.open(url, spare)
        if isinstance(found, RemoteFile):
            raster = _open_in_parts(found, failures)
        else:
            raster = rasterio.open(found, driver="GTiff")
        with raster:
            yield raster
    except (rasterio.errors.RasterioError, zipfile.BadZipFile):
        damaged = InputError(f"{public(url)} is not a GeoTIFF, or is damaged; check the address")
        raise (failures or [damaged])[0] from None
    if failures:
        raise failures[0]


def _open_in_parts(remote: RemoteFile, failures: list[InputError]) -> rasterio.DatasetReader:
    """An exception can't pass through GDAL, so it is left in `failures` and the read ends."""

    class Parts(RemoteFile):
        def readinto(self, buffer: object) -> int:
            try:
                return 0 if failures else super().readinto(buffer)
            except InputError as error:
                failures.append(error)
                return 0

    def opener(path: str, mode: str = "rb") -> io.BufferedReader:
        if path != "remote.tif":  # GDAL looks for sidecars
            raise FileNotFoundError(path)
        return io.BufferedReader(Parts(remote.client, remote.url, remote.size), _READ_AHEAD_BYTES)

    return rasterio.open("remote.tif", driver="GTiff", opener=opener)


def _zipped_raster(url: str, file: Path) -> str:
    with zipfile.ZipFile(file) as archive:
        names = [name for name in archive.namelist() if name.lower().endswith((".tif", ".tiff"))]
    # LandScan ships a coloured picture beside its counts.
    names = [name for name in names if "colorized" not in name and "__MACOSX" not in name]
    if len(names) != 1:
        raise InputError(f"{public(url)} holds {len(names)} GeoTIFFs; unpack it and use `file`")
    return f"/vsizip/{{{file}}}/{names[0]}"


def _copy_window(raster: rasterio.DatasetReader, area: shapely.Geometry, file: Path) -> bool:
    """False if the raster misses the area."""
    west, south, east, north = transform_bounds("EPSG:4326", raster.crs, *area.bounds)
    columns, rows = zip(
        *(~raster.transform @ (x, y) for x in (west, east) for y in (south, north)), strict=True
    )
    top, left = (max(math.floor(min(axis)) - PAD_CELLS, 0) for axis in (rows, columns))
    bottom = min(math.ceil(max(rows)) + PAD_CELLS, raster.height)
    right = min(math.ceil(max(columns)) + PAD_CELLS, raster.width)
    if top >= bottom or left >= right:
        return False
    window = Window(left, top, right - left, bottom - top)
    check_limit("the raster", window.width * window.height, MAX_RASTER_PIXELS, "pixels in the area")
    layout = {"width": window.width, "height": window.height, "compress": "deflate"}
    layout["transform"] = raster.window_transform(window)
    with rasterio.open(file, "w", **(raster.meta | layout)) as copy:
        copy.write(raster.read(window=window))
        copy.scales, copy.offsets = raster.scales, raster.offsets
        copy.descriptions = raster.descriptions
        if MaskFlags.per_dataset in raster.mask_flag_enums[0]:
            copy.write_mask(raster.read_masks(1, window=window))
    return True
