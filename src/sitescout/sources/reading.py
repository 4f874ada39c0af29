"""Carry out a request to read an input, and write what comes of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from sitescout import standard
from sitescout.config import sources as schemas
from sitescout.sources.feeds import open_feeds
from sitescout.sources.quality import Record, write_quality
from sitescout.standard import Area

if TYPE_CHECKING:
    from sitescout.sources.rasters import Raster

_SCHEMAS: dict[str, type[schemas.Source]] = {
    "boundary": schemas.BoundarySource,
    "pois": schemas.PoiSource,
    "target": schemas.Selection,
    "competitors": schemas.Selection,
    "stores": schemas.StoreSource,
    "candidates": schemas.StoreSource,
    "roads": schemas.RoadSource,
    "zones": schemas.FileSource,
    "inside": schemas.FileSource,
    "outside": schemas.FileSource,
}


@dataclass(frozen=True)
class Input:
    """A standard input in memory."""

    data: "pd.DataFrame | Raster | Area"
    """A frame has `x_m` and `y_m`, or else `geometry`, in the area's CRS."""
    area: Area
    records: list[Record]

    def write(self, folder: str | Path) -> None:
        if isinstance(self.data, Area):
            standard.write_area(self.data, folder)
        elif not isinstance(self.data, pd.DataFrame):
            from sitescout.sources.rasters import write_raster

            write_raster(self.data, folder)
        elif "geometry" in self.data:
            standard.write_shapes(self.data, self.area.crs, folder)
        else:
            standard.write_points(self.data, self.area.crs, folder)
        write_quality(self.records, folder)


def read_request(request: Mapping[str, Any], files: Sequence[str], area: Area | None) -> Input:
    """Carry out a `sitescout.plan.requests.Request`. Only the boundary has no `area`.

    Each reader is imported where it is used, as a job needs only one.
    """
    name, options = request["name"], request["options"]
    schema = _SCHEMAS.get("stores" if options.get("from_stores") else name, schemas.LayerSource)
    feeds: list = open_feeds(schema, request, files)
    records = [feed.record for feed in feeds]
    data: pd.DataFrame | Raster
    if area is None:
        from sitescout.sources.boundary import read_boundary

        area = read_boundary(feeds, **options)
        return Input(area, area, [] if options.get("from_stores") else records)
    if name == "pois":
        from sitescout.sources.pois import read_pois

        data = read_pois(feeds, area, **options)
    elif name == "roads":
        from sitescout.sources.roads import read_roads

        data = read_roads(feeds, area)
    elif schema is schemas.FileSource:
        from sitescout.sources.zones import read_zones

        data = read_zones(feeds, area, name)
    elif schema is not schemas.LayerSource:
        from sitescout.sources.sites import read_sites

        data = read_sites(feeds, area, name, **options)
    else:
        from sitescout.sources.layers import holds_rasters, read_vector_layer

        if holds_rasters(feeds):
            from sitescout.sources.rasters import read_raster_layer

            data = read_raster_layer(feeds, area, name)
        else:
            data = read_vector_layer(feeds, area)
    return Input(data, area, records)
