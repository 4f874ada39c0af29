"""The area to fetch, in WGS84 degrees."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pyproj
import shapely

from sitescout.errors import InputError
from sitescout.standard import Area

# A snapshot reaches this much further than asked, so that it still covers the area when a
# library's arithmetic or the boundary's last digits change.
SLACK_M = 60


@dataclass(frozen=True)
class Extent:
    boundary: shapely.Geometry
    reach: shapely.Geometry
    """What a snapshot must cover."""
    padded: shapely.Geometry
    """What a new snapshot does cover."""

    @classmethod
    def of(cls, area: Area) -> Self:
        to_degrees = pyproj.Transformer.from_crs(area.crs, 4326, always_xy=True)
        padded = area.reach.buffer(SLACK_M * 1.5).simplify(SLACK_M / 2)
        boundary, reach, padded = (
            # Lines that are straight in metres curve in degrees.
            shapely.transform(shape.segmentize(1000), to_degrees.transform, interleaved=False)
            for shape in (area.boundary, area.reach, padded)
        )
        west, _, east, _ = padded.bounds
        if not east - west < 180:
            raise InputError("the area crosses the 180th meridian, so can't be fetched; use `file`")
        return cls(boundary, reach, shapely.set_precision(shapely.make_valid(padded), 1e-6))


def write_outline(outline: shapely.Geometry, folder: Path) -> str:
    """Write a boundary as GeoJSON, and return its name."""
    feature = {"type": "Feature", "properties": {}, "geometry": outline.__geo_interface__}
    file = folder / "boundary.geojson"
    file.write_text(json.dumps({"type": "FeatureCollection", "features": [feature]}))
    return file.name
