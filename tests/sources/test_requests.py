"""What a reading job depends on, and what it loads."""

import subprocess
import sys

import geopandas as gpd
import shapely

from sitescout.config.load import check_config
from sitescout.plan.inputs import Plan
from sitescout.plan.requests import plan_request
from tests.running import ROOT
from tests.sources.reading import write, write_features


def test_a_request_names_sidecars_but_no_folder(tmp_path):
    gpd.GeoSeries([shapely.box(0, 0, 1, 1)], crs=4326).to_file(tmp_path / "area.shp")
    city = {"years": 2021, "boundary": "area.shp", "pois": "a.csv", "target": "b.csv"}
    plan = Plan(check_config({"cities": {"town": city}}), tmp_path)
    request = plan_request(plan, "town", "boundary", "all")
    assert {file[-3:] for file in request.files} == {"shp", "shx", "dbf", "prj", "cpg"}
    assert str(tmp_path) not in str(request.params)


def test_tables_and_geojson_load_no_other_reader(tmp_path):
    write(tmp_path / "a.csv", "category,lon,lat\ncafe,13.4,52.5\n")
    write_features(tmp_path / "a.geojson", [shapely.box(13.3, 52.4, 13.5, 52.6)])
    script = """import sys
from tests.sources.reading import read
read("pois", sys.argv[1] + "/a.csv", boundary=sys.argv[1] + "/a.geojson")
print(*sys.modules)"""
    loaded = subprocess.check_output([sys.executable, "-c", script, tmp_path], cwd=ROOT, text=True)
    heavy = {"geopandas", "pyogrio", "rasterio", "osmium", "python_calamine", "scipy", "numba"}
    assert not heavy.intersection(loaded.split())
