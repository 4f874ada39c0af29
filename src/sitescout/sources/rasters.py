"""Rasters: the city's window of each, on one grid in the city's CRS."""

import math
import re
import tarfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyproj
import rasterio
from rasterio import Affine
from rasterio.warp import Resampling, reproject
from rasterio.windows import Window

from sitescout.config.sources import LayerSource
from sitescout.errors import InputError
from sitescout.sources import limits
from sitescout.sources.datums import (
    BD09,
    GCJ02,
    box_around,
    centre_of,
    crs_of,
    datum_label,
    datum_name,
    from_wgs84,
    project,
)
from sitescout.sources.feeds import OpenFeed
from sitescout.sources.files import archive_members, has_suffix
from sitescout.sources.placing import check_not_missed
from sitescout.sources.quality import OUTSIDE, sample_points
from sitescout.standard import RASTER, Area

_COUNTS = re.compile(r"landscan|worldpop|ghsl|ppp|pop|people|resident|inhabitant|jobs|人口", re.I)
_DENSITY = re.compile(r"dens|per_?km|_pd_|密度", re.I)
_NIGHT_LIGHTS = re.compile(r"viirs|avg_rad|dnb", re.I)
CLOUD_FREE = re.compile(r"cf_cvg|n_cf")
_SENTINELS = (-999, -9999, -99999, -32767, -32768)
_HUGE = 2e9
# Pixels are this much finer than the source's, so that its edges stay sharp, down to a floor.
_REFINEMENT, _FINEST_M = 8, 50
_USUAL_PIXELS, _MOST_PIXELS = 4e6, 40e6


@dataclass(frozen=True)
class Raster:
    """Values with NaN where there are none. Counts are per pixel."""

    values: np.ndarray
    transform: Affine
    crs: pyproj.CRS
    kind: str


def read_raster_layer(feeds: Sequence[OpenFeed[LayerSource]], area: Area, name: str) -> Raster:
    """Where rasters overlap, counts come from the first and rates are averaged."""
    source = feeds[0].source
    names = f"{name} {source.source} {feeds[0].record.file}"
    kind = source.kind or (
        "count" if _COUNTS.search(names) and not _DENSITY.search(names) else "rate"
    )
    if not source.kind and not source.source:
        feeds[0].record.note(f"Read as a {kind}; if it is not, set `kind`.")
    tiles = [(feed, tile) for feed in feeds for tile in _read_tiles(feed, area, kind)]
    check_not_missed(list(feeds), area)
    transform, shape = _grid([tile for _, tile in tiles], area)
    total, seen = np.zeros(shape, np.float32), np.zeros(shape, np.uint16)
    columns, rows = np.floor(~transform @ tuple(sample_points(area.boundary).T)).astype(int)
    covered = {id(feed): np.zeros(len(rows), bool) for feed in feeds}
    for position, (feed, tile) in enumerate(tiles):
        for _, earlier in tiles[:position] if kind == "count" else []:
            taken = _warp(earlier, tile.transform, tile.crs, tile.values.shape, Resampling.nearest)
            tile.values[~np.isnan(taken)] = np.nan
        method = Resampling.sum if kind == "count" else Resampling.average
        values = _warp(tile, transform, area.crs, shape, method)
        known = ~np.isnan(values)
        np.add(total, values, out=total, where=known)
        seen += known
        covered[id(feed)] |= known[rows.clip(0, shape[0] - 1), columns.clip(0, shape[1] - 1)]
    for feed in feeds:
        feed.record.coverage = round(float(covered[id(feed)].mean()), 3)
    if kind == "rate":
        total /= np.maximum(seen, 1)
    total[seen == 0] = np.nan
    return Raster(total, transform, area.crs, kind)


def write_raster(raster: Raster, folder: str | Path) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    height, width = raster.values.shape
    layout = (width, height, 1, raster.crs, raster.transform, "float32", np.nan)
    options = {"tiled": True, "compress": "zstd", "zstd_level": 1}
    with rasterio.open(Path(folder, RASTER), "w", "GTiff", *layout, **options) as file:
        file.write(raster.values, 1)
        file.update_tags(kind=raster.kind)


def _addresses(path: Path) -> list[str]:
    """GDAL's names for the GeoTIFFs in a file or an archive."""
    if has_suffix(path, (".zip",)):
        found = [f"/vsizip/{{{path}}}/{name}" for name in archive_members(path)]
    elif has_suffix(path, (".tgz", ".tar.gz", ".tar")):
        try:
            with tarfile.open(path) as archive:
                found = [f"/vsitar/{path}/{name}" for name in archive.getnames()]
        except (tarfile.TarError, EOFError) as error:
            raise InputError(f"{path.name} can't be unpacked ({error}); copy it again") from None
    else:
        return [f"/vsigzip/{path}" if has_suffix(path, (".gz",)) else str(path)]
    # VIIRS archives also count all nights, cloudy or not.
    return [name for name in found if has_suffix(name, (".tif", ".tiff")) and ".cvg." not in name]


def _read_tiles(feed: OpenFeed[LayerSource], area: Area, kind: str) -> Iterator[Raster]:
    addresses = [address for path in feed.paths for address in _addresses(path)]
    nights = [a for a in addresses if CLOUD_FREE.search(Path(a).name) and len(addresses) > 1]
    addresses = [address for address in addresses if address not in nights]
    nights += [a for path in feed.companions.get("cloud_free", []) for a in _addresses(path)]
    if nights and len(nights) != len(addresses):
        raise InputError(f"{feed.record.file}: each raster needs one of cloud-free nights")
    for position, address in enumerate(addresses):
        with _open(address) as file:
            tile = _read_window(file, feed, area, kind, feed.source.band or 1)
            nights_band = _nights_band(file, feed.source)
        if tile is None:
            feed.record.rows_read += file.width * file.height
            feed.record.drop(OUTSIDE, file.width * file.height)
            continue
        feed.record.rows_read += tile.values.size
        feed.record.drop("no data", np.count_nonzero(np.isnan(tile.values)))
        if nights or nights_band:
            with _open(nights[position] if nights else address) as file:
                clear = _read_window(file, feed, area, "rate", 1 if nights else nights_band)
            if clear is None:
                raise InputError(
                    f"{Path(file.name).name} misses the study area; check `cloud_free`"
                )
            count = _warp(clear, tile.transform, tile.crs, tile.values.shape, Resampling.nearest)
            clouded = ~(count > 0) & ~np.isnan(tile.values)
        elif _NIGHT_LIGHTS.search(f"{feed.source.source} {Path(address).name}"):
            # Where darkness is left as noise round zero, exactly zero was never seen.
            clouded = (tile.values == 0) & (tile.values < 0).any()
        else:
            clouded = np.zeros(tile.values.shape, bool)
        feed.record.drop("no cloud-free night", np.count_nonzero(clouded))
        tile.values[clouded] = np.nan
        yield tile


@contextmanager
def _open(address: str) -> Iterator[rasterio.DatasetReader]:
    try:
        # GeoTIFF alone: other formats can open further files or addresses that they name.
        with (
            warnings.catch_warnings(action="ignore"),
            rasterio.open(address, driver="GTiff") as file,
        ):
            yield file
    except rasterio.errors.RasterioError as error:
        raise InputError(
            f"{Path(address).name} can't be read as a GeoTIFF ({error}); copy or export it again"
        ) from None


def _nights_band(file: rasterio.DatasetReader, source: LayerSource) -> int:
    """The band that counts cloud-free nights, or 0."""
    named = [n for n, text in enumerate(file.descriptions, 1) if CLOUD_FREE.search(text or "")]
    band = named[0] if named else 2 if source.source == "viirs" and file.count == 2 else 0
    if (source.band or 0) > file.count or (file.count > 1 + bool(band) and not source.band):
        raise InputError(f"{Path(file.name).name} has {file.count} bands; choose one with `band`")
    return band if file.count > 1 else 0


def _read_window(
    file: rasterio.DatasetReader, feed: OpenFeed[LayerSource], area: Area, kind: str, band: int
) -> Raster | None:
    name = Path(file.name).name
    if file.transform.is_identity:
        raise InputError(f"{name} is a picture with no position; export it as a GeoTIFF")
    if not (feed.source.datum or file.crs):
        raise InputError(f"{name} has no CRS; name it with `datum`, such as `datum: wgs84`")
    datum = datum_name(feed.source.datum or file.crs.to_string())
    feed.record.datum = datum_label(datum)
    west, south, east, north = box_around(area.reach, area.crs, datum)
    corners = np.array([west, west, east, east]), np.array([south, north, south, north])
    columns, rows = ~file.transform @ corners
    left, right = np.clip([np.floor(columns.min()), np.ceil(columns.max())], 0, file.width)
    top, bottom = np.clip([np.floor(rows.min()), np.ceil(rows.max())], 0, file.height)
    if not (left < right and top < bottom):
        return None
    window = Window(int(left), int(top), int(right - left), int(bottom - top))
    pixels = window.width * window.height
    limits.check_limit(name, pixels, limits.MAX_RASTER_PIXELS, "pixels in the area")
    band = min(band, file.count)
    stored = file.read(band, window=window, masked=True)
    values = stored.astype(np.float32).filled(np.nan)
    missing = np.isin(values, _SENTINELS) | ~(np.abs(values) < _HUGE)
    if file.nodata is None and stored.dtype.kind in "iu" and stored.dtype.itemsize > 1:
        missing |= stored.data == np.iinfo(stored.dtype).max
    values[missing | (values < 0) if kind == "count" else missing] = np.nan
    values = values * np.float32(file.scales[band - 1]) + np.float32(file.offsets[band - 1])
    transform = file.transform @ Affine.translation(window.col_off, window.row_off)
    if datum in (GCJ02, BD09):  # across a city, the shift varies by tens of metres at most
        lon, lat = centre_of(area.boundary, area.crs)
        shifted_lon, shifted_lat = from_wgs84(lon, lat, datum)
        transform = Affine.translation(lon - shifted_lon, lat - shifted_lat) @ transform
    return Raster(values, transform, crs_of(datum), kind)


def _grid(tiles: Sequence[Raster], area: Area) -> tuple[Affine, tuple[int, int]]:
    """A north-up grid over the reach. A lone raster in the city's CRS keeps its own pixels."""
    first = tiles[0].transform
    west, south, east, north = area.reach.bounds
    extent_m2 = (east - west) * (north - south)
    source_m = min(_pixel_m(tile, area) for tile in tiles)
    pixel_m = min(
        source_m, max(source_m / _REFINEMENT, _FINEST_M, (extent_m2 / _USUAL_PIXELS) ** 0.5)
    )
    pixel_m = max(pixel_m, (extent_m2 / _MOST_PIXELS) ** 0.5)
    is_square = first.b == first.d == 0 and first.a == -first.e > 0
    if tiles[0].crs == area.crs and is_square and extent_m2 / first.a**2 <= _MOST_PIXELS:
        pixel_m, origin = first.a, (first.c, first.f)
    else:
        pixel_m, origin = math.ceil(pixel_m), (0, 0)
    west -= (west - origin[0]) % pixel_m
    north += (origin[1] - north) % pixel_m
    shape = math.ceil((north - south) / pixel_m), math.ceil((east - west) / pixel_m)
    return Affine(pixel_m, 0, west, 0, -pixel_m, north), shape


def _pixel_m(tile: Raster, area: Area) -> float:
    """The shorter side of a pixel in the middle of the tile."""
    row, column = np.array(tile.values.shape) / 2
    x, y = tile.transform @ (column + np.array([0, 1, 0]), row + np.array([0, 0, 1]))
    x_m, y_m = project(x, y, tile.crs.to_string(), area.crs)
    return float(np.hypot(x_m[1:] - x_m[0], y_m[1:] - y_m[0]).min())


def _warp(
    tile: Raster, transform: Affine, crs: pyproj.CRS, shape: tuple[int, ...], method: Resampling
) -> np.ndarray:
    values = np.full(shape, np.nan, np.float32)
    # With a rim of missing pixels, GDAL does not stretch the outermost ones.
    reproject(
        np.pad(tile.values, 1, constant_values=np.nan),
        values,
        src_transform=tile.transform @ Affine.translation(-1, -1),
        src_crs=tile.crs,
        src_nodata=np.nan,
        dst_transform=transform,
        dst_crs=crs,
        dst_nodata=np.nan,
        resampling=method,
        warp_mem_limit=1024,
    )
    return values
