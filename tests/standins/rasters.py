"""Rasters under the names that their publishers give them."""

import io
import zipfile

import numpy as np
import pyproj
import rasterio


def geotiff(values, transform, crs="EPSG:4326", nodata=None, **options):
    height, width = values.shape
    layout = ("GTiff", width, height, 1, crs, transform, values.dtype, nodata)
    with rasterio.MemoryFile() as memory:
        with memory.open(*layout, **options) as raster:
            raster.write(values, 1)
        return memory.read()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def sampled(surface, bounds, crs, cell):
    """`surface(lon, lat)` on the cells of a global grid that cover bounds in degrees."""
    there = pyproj.Transformer.from_crs(4326, crs, always_xy=True)
    west, south, east, north = np.floor(np.array(there.transform_bounds(*bounds)) / cell)
    x, y = np.meshgrid(np.arange(west, east + 1) + 0.5, np.arange(north, south - 1, -1) + 0.5)
    values = surface(*there.transform(x * cell, y * cell, direction="INVERSE"))
    return values, rasterio.Affine(cell, 0, west * cell, 0, -cell, (north + 1) * cell)


def ghsl_tile(epoch, tile, values, transform):
    product = f"GHS_POP_E{epoch}_GLOBE_R2023A_54009_100"
    name = f"{product}_V1_0_{tile}"
    data = zipped({f"{name}.tif": geotiff(values, transform, "ESRI:54009", -200), "about.pdf": "."})
    return {f"GHS_POP_GLOBE_R2023A/{product}/V1-0/tiles/{name}.zip": data}


def night_lights_month(year, month, radiance, nights, transform):
    era, kind = ("rp2", "vcm-slcorr") if year < 2018 else ("ops", "ecm-slcorr")
    stamp = f"{year}{month:02}"
    stem = f"composites/npp_{stamp}_{era}/DNB_npp_{stamp}01-{stamp}28_global_{kind}_v10_{era}"
    return {
        f"{stem}.avg_rade9.tif": geotiff(radiance.astype("float32"), transform, tiled=True),
        f"{stem}.n_cf.tif": geotiff(nights.astype("uint16"), transform, tiled=True),
        f"{stem}.n_cvg.tif": b"not wanted",
    }
