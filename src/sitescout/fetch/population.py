"""People per cell, from WorldPop or GHS-POP."""

import math
from pathlib import Path

import shapely
from rasterio.warp import transform_bounds

from sitescout.config.fetch import Fetch
from sitescout.errors import InputError
from sitescout.fetch import services
from sitescout.fetch.http import Client, NotFound
from sitescout.fetch.store import Download
from sitescout.fetch.windows import fetch_window

FILE = "population.tif"
# GHS-POP's tiles, in Mollweide metres. Rows and columns count from 1 at the top left.
GHSL_LEFT_M, GHSL_TOP_M, GHSL_TILE_M = -18_041_000, 9_000_000, 1_000_000
GHSL_LAST_OBSERVED = 2020
WORLDPOP_FIRST_AT_100_M = 2015


def fetch_worldpop(
    settings: Fetch, countries: list[str], year: int, area: shapely.Geometry, folder: Path
) -> Download:
    address = services.address("worldpop", settings)
    urls = [f"{address}/{_worldpop_path(country, year)}" for country in countries]
    try:
        fetch_window(Client(settings), urls, area, folder / FILE)
    except NotFound as error:
        raise InputError(f"{error}. `country` takes ISO codes of three letters, as PRT") from None
    cell = "100 m" if year >= WORLDPOP_FIRST_AT_100_M else "1 km"
    notes = [f"WorldPop's modelled residents, on {cell} cells."]
    return Download([FILE], str(year), {"kind": "count"}, notes)


def _worldpop_path(country: str, year: int) -> str:
    upper, lower = country.upper(), country.lower()
    if year >= WORLDPOP_FIRST_AT_100_M:
        name = f"{lower}_pop_{year}_CN_100m_R2025A_v1.tif"
        return f"Global_2015_2030/R2025A/{year}/{upper}/v1/100m/constrained/{name}"
    name = f"{lower}_ppp_{year}_1km_Aggregated_UNadj.tif"
    return f"Global_2000_2020_1km_UNadj/{year}/{upper}/{name}"


def fetch_ghsl(settings: Fetch, epoch: int, area: shapely.Geometry, folder: Path) -> Download:
    name = f"GHS_POP_E{epoch}_GLOBE_R2023A_54009_100"
    tiles = f"{services.address('ghsl', settings)}/GHS_POP_GLOBE_R2023A/{name}/V1-0/tiles"
    left, bottom, right, top = transform_bounds("EPSG:4326", "ESRI:54009", *area.bounds)
    urls = [
        f"{tiles}/{name}_V1_0_R{row}_C{column}.zip"
        for row in _tile_numbers(GHSL_TOP_M - top, GHSL_TOP_M - bottom)
        for column in _tile_numbers(left - GHSL_LEFT_M, right - GHSL_LEFT_M)
    ]
    # The open sea has no tiles.
    fetch_window(Client(settings), urls, area, folder / FILE, may_be_absent=True)
    notes = [f"GHS-POP's {epoch} is a projection."] if epoch > GHSL_LAST_OBSERVED else []
    return Download([FILE], str(epoch), {"kind": "count"}, notes)


def _tile_numbers(from_m: float, to_m: float) -> range:
    return range(math.floor(from_m / GHSL_TILE_M) + 1, math.floor(to_m / GHSL_TILE_M) + 2)
