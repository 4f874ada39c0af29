"""Read what surrounds the sites from standard inputs, and describe the sites by it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyproj

from sitescout.config.catchments import Catchment
from sitescout.config.sources import LayerSource
from sitescout.features.catchments import Travel, band_names, catchments, plan_travel
from sitescout.features.enrich import layer_features
from sitescout.features.maps import lon_lat
from sitescout.features.network import read_network
from sitescout.features.stores import not_closed
from sitescout.features.vectors import people_in
from sitescout.revenue.describe import Sites, Surroundings, describe_sites
from sitescout.revenue.huff import Demand
from sitescout.revenue.sites import stores_of_year
from sitescout.standard import XY, read_area, read_points, read_shapes, xy_m

Layers = Mapping[str, Callable[[np.ndarray], pd.DataFrame]]


def open_layers(settings: Mapping[str, Mapping[str, Any]], folders: Sequence[str]) -> Layers:
    """For each layer, a function from areas to its features."""
    folder_of = dict(zip(settings, folders, strict=True))
    return {
        name: partial(
            layer_features,
            name,
            folder_of[name],
            LayerSource.model_construct(**layer),
            population_folder=folder_of.get(layer["share_by"]),
        )
        for name, layer in settings.items()
    }


def demand_of(
    settings: Mapping[str, Mapping[str, Any]], folders: Sequence[str], name: str | None
) -> Demand | None:
    if name is None:
        return None
    return partial(people_in, folders[list(settings).index(name)], among=settings[name]["sum"])


@dataclass(frozen=True)
class Geography:
    crs: pyproj.CRS
    catchment: Catchment
    travel: Travel
    around: Surroundings
    attributes: Sequence[str]

    def draw(self, table: pd.DataFrame, *, are_stores: bool) -> Sites:
        polygons, road_m = catchments(self.travel, xy_m(table))
        return Sites(table, are_stores, band_names(self.catchment), polygons, road_m)

    def describe(self, sites: Sites) -> pd.DataFrame:
        kept = ["id", "name", "chain", *XY, *["revenue", "months", "opened"] * sites.are_stores]
        table = sites.table[kept].assign(**lon_lat(xy_m(sites.table), self.crs))
        return table.join(describe_sites(sites, self.around, self.attributes, self.catchment.far_m))

    def write_catchments(self, sites: Sites, path: str) -> None:
        import geopandas as gpd

        columns = {
            "id": np.tile(sites.table["id"], len(sites.bands)),
            "band": np.repeat(sites.bands, len(sites.table)),
            "road_m": np.tile(sites.road_m, len(sites.bands)),
        }
        table = gpd.GeoDataFrame(columns, geometry=sites.catchments.ravel(), crs=self.crs)
        # In small groups, so that a few sites can be read without the rest.
        table.to_parquet(path, index=False, row_group_size=500)


def load_geography(
    files: Mapping[str, Any],
    network_file: str,
    *,
    year: int,
    catchment: Mapping[str, Any],
    attributes: Sequence[str],
    layers: Mapping[str, Mapping[str, Any]],
    demand: str | None,
) -> Geography:
    """From the files `area`, `stores` and `layers`, and any `rivals`, `pois` and `roads`."""
    area, settings = read_area(files["area"]), Catchment(**catchment)
    every_store = read_points(files["stores"])
    around = Surroundings(
        stores_of_year(every_store, year),
        area.reach,
        open_layers(layers, files["layers"]),
        demand_of(layers, files["layers"], demand),
        todays_stores=every_store[not_closed(every_store)].reset_index(drop=True),
        rivals=read_points(files["rivals"]) if files["rivals"] else None,
        pois=read_points(files["pois"]) if files["pois"] else None,
        roads=pd.DataFrame(read_shapes(files["roads"])) if files["roads"] else None,
    )
    travel = plan_travel(settings, read_network(network_file))
    return Geography(area.crs, settings, travel, around, attributes)
