"""VIIRS monthly night lights, from the World Bank's Light Every Night."""

import re
import tempfile
from pathlib import Path

import numpy as np
import rasterio
import shapely

from sitescout.config.fetch import Fetch
from sitescout.errors import InputError
from sitescout.fetch import services
from sitescout.fetch.http import Client
from sitescout.fetch.store import Download
from sitescout.fetch.windows import fetch_window

FILE = "night_lights.tif"
FIRST_YEAR = services.PROVIDERS["night_lights"].first_year
RADIANCE, CLEAR_NIGHTS = ".avg_rade9.tif", ".n_cf.tif"


def fetch_night_lights(
    settings: Fetch, year: int, months: list[int], area: shapely.Geometry, folder: Path
) -> Download:
    """The mean radiance of the months' cloud-free nights, in the latest year that has them all."""
    client, bucket = Client(settings), services.address("night_lights", settings)
    for earlier in range(min(year, services.today().year), FIRST_YEAR - 1, -1):
        stems = [_find_month(client, bucket, earlier, month) for month in months]
        if all(stems):
            break
    else:
        raise InputError(
            f"Light Every Night has no year up to {year} with the months {months}; choose another "
            "`month`, or give a `file`"
        )
    radiance_sum = nights_sum = np.zeros(())
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        for stem in stems:
            bands = []
            for ending in (RADIANCE, CLEAR_NIGHTS):
                fetch_window(client, [f"{bucket}/{stem}{ending}"], area, Path(scratch, FILE))
                with rasterio.open(Path(scratch, FILE)) as raster:
                    bands.append(raster.read(1, masked=True).astype(float).filled(np.nan))
                    profile = raster.profile
            radiance, nights = bands
            # The composites mark what they lack with -999.3, though not in a tag.
            seen = (nights > 0) & (radiance > -999)
            radiance_sum = radiance_sum + np.where(seen, radiance * nights, 0)
            nights_sum = nights_sum + np.where(seen, nights, 0)
    if not nights_sum.any():
        raise InputError(
            f"the area had no cloud-free night in the months {months} of {earlier}. Set `month` "
            "to a drier, darker one, or to several"
        )
    mean = radiance_sum / np.where(nights_sum > 0, nights_sum, np.nan)
    with rasterio.open(
        folder / FILE, "w", **{**profile, "dtype": "float32", "nodata": np.nan}
    ) as out:
        out.write(mean.astype("float32"), 1)
    notes = [f"From {', '.join(Path(stem).name for stem in stems)}."]
    if any("_rp2" in stem for stem in stems):
        notes.append("Levels in this reprocessed series (rp2) differ from later years' (ops).")
    if unseen := int(np.isnan(mean).sum()):
        notes.append(f"{unseen:,} of {mean.size:,} cells had no cloud-free night and are missing.")
    date = f"{earlier}-{months[0]:02}" if len(months) == 1 else str(earlier)
    return Download([FILE], date, {"kind": "rate"}, notes)


def _find_month(client: Client, bucket: str, year: int, month: int) -> str:
    """The start of the names of a month's files, which differ from era to era; or nothing."""
    keys = client.list_bucket(bucket, f"composites/npp_{year}{month:02}")
    stems = [key.removesuffix(RADIANCE) for key in keys if key.endswith(RADIANCE)]
    paired = [stem for stem in stems if stem + CLEAR_NIGHTS in keys]
    # Stray-light correction keeps the summer nights of high latitudes.
    return max(paired, key=lambda stem: bool(re.search("slcorr|slcfg", stem)), default="")
