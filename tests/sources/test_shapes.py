"""Boundaries, zones, roads and vector layers."""

import json

import geopandas as gpd
import numpy as np
import pytest
import shapely

from sitescout import standard
from sitescout.sources.quality import quality_table
from tests.sources.reading import BEIJING, BERLIN, read, refusal, write, write_features

WEST, EAST = shapely.box(13.2, 52.4, 13.4, 52.6), shapely.box(13.4, 52.4, 13.6, 52.6)


def area_m2(shape):
    return gpd.GeoSeries([shape], crs=4326).to_crs(32633).area[0]


def test_a_boundary_joins_its_polygons_in_the_local_utm_zone(tmp_path):
    area = read("boundary", write_features(tmp_path / "a.geojson", [WEST, EAST])).area
    assert area.crs.to_epsg() == 32633
    assert area.boundary.area == pytest.approx(area_m2(WEST) + area_m2(EAST))
    assert area.reach.contains(area.boundary.buffer(1900))
    sydney = read("boundary", {"bbox": [151.2, -33.9, 151.3, -33.8]})
    assert sydney.area.crs.to_epsg() == 32756


def test_a_bare_geometry_is_a_boundary(tmp_path):
    path = write(tmp_path / "a.json", shapely.to_geojson(WEST))
    assert read("boundary", path).area.boundary.area == pytest.approx(area_m2(WEST))


def test_a_crs_that_distorts_the_city_is_refused():
    assert "distorts areas" in refusal("boundary", {"bbox": BERLIN}, crs="EPSG:3857")
    assert "not in metres" in refusal("boundary", {"bbox": BERLIN}, crs="EPSG:4326")


def test_a_polygon_that_crosses_itself_keeps_both_halves(tmp_path):
    bow_tie = shapely.Polygon([(13.3, 52.5), (13.4, 52.55), (13.4, 52.5), (13.3, 52.55)])
    result = read("zones", write_features(tmp_path / "a.geojson", [bow_tie, None], name="AB"))
    (zone,) = result.data["geometry"]
    assert zone.is_valid
    assert zone.area == pytest.approx(area_m2(bow_tie.envelope) / 2, rel=1e-3)
    assert result.records[0].dropped == {"no coordinates": 1}
    assert result.records[0].notes == ["Invalid polygons repaired: 1."]


def test_zones_of_one_name_are_one_if_close(tmp_path):
    boxes = [shapely.box(lon, 52.5, lon + 0.01, 52.51) for lon in (13.3, 13.31, 13.5)]
    zones = read("zones", write_features(tmp_path / "a.geojson", boxes, name="AAA")).data
    assert zones["name"].tolist() == ["A (1)", "A (2)"]
    assert zones["geometry"][0].area == pytest.approx(2 * zones["geometry"][1].area, rel=1e-3)


@pytest.mark.parametrize(("name", "encoding"), [("朝阳区", "gbk"), ("Neukölln", "cp1252")])
def test_geofiles_that_do_not_state_their_encoding(tmp_path, name, encoding):
    zones = gpd.GeoDataFrame({"name": [name]}, geometry=[WEST], crs=4326)
    zones.to_file(tmp_path / "a.shp", encoding=encoding)
    (tmp_path / "a.cpg").unlink()
    write(tmp_path / "a.geojson", zones.to_json(ensure_ascii=False), encoding)
    for file in ("a.shp", "a.geojson"):
        assert read("zones", tmp_path / file).data["name"].tolist() == [name]


def test_geojson_in_mainland_china_needs_its_datum(tmp_path):
    """The format claims WGS84, whatever it holds."""
    box = shapely.box(116.3, 39.9, 116.4, 40)
    path = write_features(tmp_path / "a.geojson", [box], name=["A"])
    assert "states no datum" in refusal("zones", path, BEIJING)
    gpd.read_file(path).to_file(tmp_path / "gdal.geojson")
    assert "states no datum" in refusal("zones", tmp_path / "gdal.geojson", BEIJING)
    assert "set `datum`" in read("boundary", path).records[0].notes[0]
    amaps = write_features(tmp_path / "b.json", [box], adcode=[110101])
    assert "states no datum" in refusal("boundary", amaps)
    true, baidu = (read("zones", {"file": path, "datum": d}, BEIJING) for d in ("wgs84", "bd09"))
    assert true.data["geometry"][0].centroid.distance(baidu.data["geometry"][0].centroid) > 1000


def test_mistakes_in_geofiles_are_named(tmp_path):
    paris = write_features(tmp_path / "paris.geojson", [shapely.box(2.2, 48.8, 2.4, 48.9)])
    message = refusal("zones", paris)
    assert "paris.geojson misses the study area" in message
    assert "latitude 48.8" in message
    swapped = write_features(tmp_path / "a.geojson", [shapely.box(52.45, 13.3, 52.5, 13.4)])
    assert "look swapped" in refusal("zones", swapped)
    assert "needs lines" in refusal("roads", write_features(tmp_path / "b.geojson", [WEST]))
    cut = write(tmp_path / "cut.geojson", paris.read_text()[:-9])
    assert "cut.geojson can't be read as JSON" in refusal("zones", cut)
    broken = {"features": [{"geometry": {"type": "Polygon", "coordinates": [[[1, 2]]]}}]}
    assert "c.json, row 1" in refusal("zones", write(tmp_path / "c.json", json.dumps(broken)))
    gpd.read_file(paris).to_file(tmp_path / "a.shp")
    (tmp_path / "a.shx").unlink()
    assert ".shx" in refusal("zones", tmp_path / "a.shp")
    assert "there is no file" in refusal("zones", tmp_path / "absent.gpkg")


def test_a_geopackage_with_several_layers_needs_a_choice(tmp_path):
    path = tmp_path / "a.gpkg"
    for name, shape in {"west": WEST, "east": EAST}.items():
        gpd.GeoDataFrame({"name": [name]}, geometry=[shape], crs=4326).to_file(path, layer=name)
    assert "choose one with `sheet`" in refusal("zones", path)
    assert read("zones", {"file": path, "sheet": "east"}).data["name"].tolist() == ["east"]


def test_main_roads_by_class_or_all(tmp_path):
    lines = [shapely.LineString([(13.2, lat), (13.6, lat)]) for lat in (52.4, 52.45, 52.5)]
    path = write_features(tmp_path / "a.geojson", lines, kind=["primary", "track", "trunk_link"])
    assert read("roads", path).data["is_main"].tolist() == [True, False, True]
    assert read("roads", {"file": path, "main": "track"}).data["is_main"].sum() == 1
    unclassed = read("roads", write_features(tmp_path / "b.geojson", lines))
    assert unclassed.data["is_main"].all()
    assert "all count as main roads" in unclassed.records[0].notes[0]
    assert unclassed.records[0].coverage == pytest.approx(0.5, abs=0.01)


def test_a_join_survives_lost_zeros_a_totals_row_and_census_codes(tmp_path):
    tracts = write_features(tmp_path / "a.geojson", [WEST, EAST], GEOID=["0101", "0102"])
    text = 'GEOID,people,income\n102,"2,500",-666666666\n101,900,"$52,000"\nTotal,"3,400",\n'
    join = {"file": write(tmp_path / "a.csv", text), "id": "GEOID"}
    layer = read("layer-tracts", {"file": tracts, "join": join, "sum": "people", "mean": "income"})
    np.testing.assert_array_equal(layer.data[["people", "income"]], [[900, 52e3], [2500, np.nan]])
    assert "people, income" in refusal("layer-tracts", {"file": tracts, "join": join})


def test_beijings_roads_show_as_covering_a_third(shared_data, tmp_path):
    folder = shared_data / "beijing"
    roads = read("roads", folder / "roads.parquet", boundary=folder / "districts.geojson")
    roads.write(tmp_path)
    (row,) = quality_table(standard.read_quality(tmp_path)).to_dict("records")
    assert row["rows_kept"] == len(standard.read_shapes(tmp_path)) == 38_027
    assert 0.28 < row["coverage"] < 0.38


def test_amaps_districts_meet_the_true_ones_once_shifted(shared_data):
    folder, core = shared_data / "beijing", [110101, 110102, 110105, 110106, 110107, 110108]
    true = read("boundary", folder / "districts.geojson").area.boundary
    source = {"file": folder / "districts_gcj02.json", "where": {"adcode": core}}
    off = {
        d: read("boundary", source | {"datum": d}).area.boundary ^ true for d in ("gcj02", "wgs84")
    }
    assert off["gcj02"].area < off["wgs84"].area * 0.7
