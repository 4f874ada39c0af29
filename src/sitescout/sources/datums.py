"""China's two shifted datums, and projection from any datum to the city's CRS."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
import pyproj
import shapely
from numpy.typing import ArrayLike

from sitescout.errors import InputError

Pair = tuple[np.ndarray, np.ndarray]
WGS84, GCJ02, BD09 = "wgs84", "gcj02", "bd09"
_SPELLINGS = {"bd09ll": BD09, WGS84: WGS84, GCJ02: GCJ02, BD09: BD09}

# GCJ-02 is defined on the Krasovsky ellipsoid, and only within this box.
_RADIUS_M, _ECCENTRICITY_2 = 6378245.0, 0.00669342162296594323
_SHIFTED_BOX = (72.004, 0.8293, 137.8347, 55.8271)
# Each round of inversion cuts the error a hundredfold or more: three leave about a millimetre.
_ROUNDS = 3
# Points per pass, so that the temporaries stay in the processor's cache.
_CHUNK = 16_384

# Coarse, and generous at sea. Hong Kong, Macau and Taiwan, whose maps are true, lie outside.
_MAINLAND = """POLYGON ((73.5 39.5, 75.5 40.6, 80.2 42.1, 80 45, 82.5 45.4, 83 47.2, 85.5 47.1,
    87.3 49.2, 91 46.8, 91 45.2, 95.3 44.3, 96.4 42.8, 101 42.7, 105 41.7, 110.4 42.8, 112 43.8,
    111.7 45, 116.5 46.4, 119.8 46.7, 118.5 48, 115.5 47.9, 116.7 49.9, 119.2 50.2, 120.8 53.3,
    123.5 53.6, 126 52.8, 127.55 50.25, 130.6 48.9, 131 47.7, 134.7 48.4, 133.1 45.1, 131.2 44.9,
    131.2 42.9, 130.6 42.4, 129.9 43, 128.1 41.4, 126.9 41.75, 124.4 40.1, 124 39.5, 123.2 37,
    123.2 30, 120.3 26, 118 23.6, 114.6 22.4, 114.22 22.55, 114.05 22.51, 113.87 22.43,
    113.75 22.22, 113.52 22.22, 113.54 22.05, 111.5 20.5, 111 18, 108.3 18, 108 21.53, 106.7 22,
    106.7 22.85, 105.3 23.35, 103.95 22.5, 101.7 22.4, 101.7 21.15, 100.1 21.5, 99.1 22.1,
    98.7 24, 97.5 23.9, 97.7 25, 98.7 26, 98.6 27.6, 97.4 28.3, 96 29.4, 92 27.8, 89.6 28.2,
    88.9 27.3, 88.7 28.1, 86 27.9, 81.1 30.1, 78.7 31.3, 78.8 34, 77.8 35.5, 74.8 37, 73.5 39.5))"""


def datum_name(datum: str) -> str:
    """`wgs84`, `gcj02` or `bd09` however it is spelled; any other CRS as it is given."""
    plain = "".join(filter(str.isalnum, datum.lower()))
    return _SPELLINGS.get(plain, f"EPSG:{datum}" if datum.isdigit() else datum)


def datum_label(datum: str) -> str:
    """A datum for people to read: a CRS that has no code goes by its name."""
    return datum if len(datum) < 40 else crs_of(datum).name


@cache
def crs_of(datum: str) -> pyproj.CRS:
    """The CRS whose units and axes a datum's numbers have."""
    name = datum_name(datum)
    try:
        return pyproj.CRS(4326 if name in _SPELLINGS else name)
    except pyproj.exceptions.CRSError:
        raise InputError(
            f"'{datum:.60}' is no known datum; use wgs84, gcj02, bd09 or a CRS such as EPSG:28355"
        ) from None


def to_wgs84(lon: ArrayLike, lat: ArrayLike, datum: str) -> Pair:
    """True degrees from a datum's coordinates, which for a projected CRS are x and y."""
    return project(lon, lat, datum, crs_of(WGS84))


def from_wgs84(lon: ArrayLike, lat: ArrayLike, datum: str) -> Pair:
    """A datum's coordinates from true degrees."""
    for shift in _shifts(datum):
        lon, lat = _by_chunk(shift, lon, lat)
    return _transform(lon, lat, crs_of(WGS84), crs_of(datum))


def project(x: ArrayLike, y: ArrayLike, datum: str, crs: pyproj.CRS) -> Pair:
    """Coordinates in `crs`. Equal points stay exactly equal, so roads stay joined."""
    for shift in reversed(_shifts(datum)):
        x, y = _by_chunk(partial(_invert, shift), x, y)
    return _transform(x, y, crs_of(datum), crs)


def project_shapes(shapes: np.ndarray, datum: str, crs: pyproj.CRS) -> np.ndarray:
    return shapely.transform(shapes, lambda x, y: project(x, y, datum, crs), interleaved=False)


def box_around(shape: shapely.Geometry, crs: pyproj.CRS, datum: str) -> tuple[float, ...]:
    """West, south, east and north in a datum's own numbers, with room for its shift."""
    own = crs_of(datum)
    transformer = _transformer(crs, own)
    west, south, east, north = transformer.transform_bounds(*shape.bounds)
    if west > east:  # across the date line
        west, east = -180, 180
    room = 0.02 if own.is_geographic else 100
    return west - room, south - room, east + room, north + room


def centre_of(shape: shapely.Geometry, crs: pyproj.CRS) -> Pair:
    """The middle of a shape, in true degrees."""
    return _transform(shape.centroid.x, shape.centroid.y, crs, crs_of(WGS84))


def in_mainland_china(lon: ArrayLike, lat: ArrayLike) -> np.ndarray:
    return shapely.contains_xy(shapely.from_wkt(_MAINLAND), lon, lat)


@cache
def _transformer(source: pyproj.CRS, target: pyproj.CRS) -> pyproj.Transformer:
    return pyproj.Transformer.from_crs(source, target, always_xy=True)


def _transform(x: ArrayLike, y: ArrayLike, source: pyproj.CRS, target: pyproj.CRS) -> Pair:
    x, y = np.array(x, float), np.array(y, float)
    if source == target:
        return x, y
    # Lists, as pyproj takes an array of one for a scalar.
    flat_x, flat_y = (axis.ravel().tolist() if axis.size == 1 else axis.ravel() for axis in (x, y))
    new_x, new_y = _transformer(source, target).transform(flat_x, flat_y, inplace=True)
    return np.reshape(new_x, x.shape), np.reshape(new_y, y.shape)


def _shifts(datum: str) -> list[Callable[..., Pair]]:
    shifts: dict[str, list[Callable[..., Pair]]] = {GCJ02: [_gcj], BD09: [_gcj, _bd]}
    return shifts.get(datum_name(datum), [])


def _by_chunk(convert: Callable[..., Pair], lon: ArrayLike, lat: ArrayLike) -> Pair:
    points = np.array([np.ravel(lon), np.ravel(lat)], float)
    for start in range(0, points.shape[1], _CHUNK):
        chunk = points[:, start : start + _CHUNK]
        chunk[:] = convert(*chunk)
    return points[0].reshape(np.shape(lon)), points[1].reshape(np.shape(lat))


def _gcj(lon: np.ndarray, lat: np.ndarray) -> Pair:
    # The shift is under a kilometre, so single precision holds it to a millimetre, and its
    # sines are several times as fast.
    x, y = (lon - 105).astype(np.float32), (lat - 35).astype(np.float32)
    u, v, root = np.pi * x, np.pi * y, np.sqrt(np.abs(x))
    ripple = 20 * (np.sin(6 * u) + np.sin(2 * u))
    waves_x = 20 * np.sin(u) + 40 * np.sin(u / 3) + 150 * np.sin(u / 12) + 300 * np.sin(u / 30)
    waves_y = 20 * np.sin(v) + 40 * np.sin(v / 3) + 160 * np.sin(v / 12) + 320 * np.sin(v / 30)
    east_m = 300 + x + 2 * y + 0.1 * (x * x + x * y + root) + (ripple + waves_x) * (2 / 3)
    north_m = 2 * x + 3 * y + 0.2 * (y * y + root) + 0.1 * x * y + (ripple + waves_y) * (2 / 3)
    phi = np.radians(y + 35)
    w = 1 - _ECCENTRICITY_2 * np.sin(phi) ** 2
    west, south, east, north = _SHIFTED_BOX
    applies = (lon >= west) & (lon <= east) & (lat >= south) & (lat <= north)
    degrees_per_m = np.degrees(np.sqrt(w) / _RADIUS_M) * applies
    return (
        lon + east_m * degrees_per_m / np.cos(phi),
        lat + (north_m - 100) * degrees_per_m * w / (1 - _ECCENTRICITY_2),
    )


def _bd(lon: np.ndarray, lat: np.ndarray) -> Pair:
    turn = np.pi * 3000 / 180
    radius = np.hypot(lon, lat) + 0.00002 * np.sin(lat * turn)
    angle = np.arctan2(lat, lon) + 0.000003 * np.cos(lon * turn)
    return radius * np.cos(angle) + 0.0065, radius * np.sin(angle) + 0.006


def _invert(forward: Callable[..., Pair], lon: np.ndarray, lat: np.ndarray) -> Pair:
    x, y = lon, lat
    for _ in range(_ROUNDS):
        shifted_x, shifted_y = forward(x, y)
        x, y = x + (lon - shifted_x), y + (lat - shifted_y)
    return x, y
