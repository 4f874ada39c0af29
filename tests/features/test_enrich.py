import numpy as np
import pandas as pd
import pyproj
import pytest
import rasterio
import shapely
from hypothesis import given
from hypothesis import strategies as st

from sitescout.config.sources import LayerSource
from sitescout.errors import InputError
from sitescout.features.enrich import layer_features
from sitescout.features.overlay import Points, polygon_shares
from sitescout.features.vectors import (
    classes_of,
    line_vectors,
    people_in,
    polygon_vectors,
    summarise,
)
from sitescout.features.zonal import zonal_sums
from sitescout.standard import RASTER, write_points, write_shapes

CRS = pyproj.CRS(32615)
ORIGIN = np.array([500_000.0, 4_600_000.0])
seeds = st.integers(0, 10**6)


def layer(**keys):
    return LayerSource(file="any", **keys)


def blobs(rng, count):
    """Areas with holes and several parts."""

    def discs():
        centres = shapely.points(ORIGIN + rng.uniform(-100, 1100, (4, 2)))
        return shapely.union_all(shapely.buffer(centres, rng.uniform(20, 300, 4), quad_segs=3))

    return np.array([discs().symmetric_difference(discs()) for _ in range(count)])


def tiles(rng, count, margin=0):
    """A partition of the square kilometre."""
    frame = shapely.box(*ORIGIN - margin, *ORIGIN + 1000 + margin)
    centres = shapely.multipoints(ORIGIN + rng.uniform(0, 1000, (count, 2)))
    cells = shapely.get_parts(shapely.voronoi_polygons(centres, extend_to=frame))
    return shapely.intersection(cells, frame)


def boxes(*corners):
    return shapely.box(*np.array(corners, float).T)


def write_raster(folder, values, kind):
    folder.mkdir()
    values = np.array(values, "float32")
    transform = rasterio.Affine(100, 0, 0, 0, -100, 100 * len(values))
    with rasterio.open(
        folder / RASTER, "w", "GTiff", *values.shape[::-1], 1, CRS, transform, "float32", np.nan
    ) as raster:
        raster.write(values, 1)
        raster.update_tags(kind=kind)
    return folder


@given(seeds)
def test_polygon_shares_equal_geos_intersections(seed):
    rng = np.random.default_rng(seed)
    polygons = np.concatenate([blobs(rng, 3), tiles(rng, 5)])
    areas = np.concatenate([blobs(rng, 3), polygons[2:5]])
    expected = shapely.area(shapely.intersection(areas[:, None], polygons)) / shapely.area(polygons)
    assert polygon_shares(polygons, areas).toarray() == pytest.approx(expected, abs=1e-8)


@given(seeds, st.sampled_from([0, 1, 30, 3000]))
def test_point_counts_equal_geos_tests(seed, count):
    rng = np.random.default_rng(seed)
    areas, xy = blobs(rng, 4), ORIGIN + rng.uniform(0, 1000, (count, 2))
    group = np.arange(count) % 3
    found = Points(xy).sums(areas, np.ones((count, 1)), group)[..., 0]
    inside = shapely.contains_xy(areas[:, None], *xy.T)
    assert found.tolist() == [np.bincount(group, row, 1).tolist() for row in inside]


def test_points_on_shared_borders_count_once():
    xy = np.indices([21, 21]).reshape(2, -1).T * 10.0
    cells = boxes(
        *[(x, y, x + 50, y + 50) for x in range(-50, 250, 50) for y in range(-50, 250, 50)]
    )
    assert Points(xy).sums(cells, np.ones((441, 1)), np.zeros(441, int)).sum() == 441


@given(seeds)
def test_raster_sums_equal_pixel_by_pixel_intersections(seed):
    rng = np.random.default_rng(seed)
    values, areas = rng.normal(5, 5, (7, 9)), blobs(rng, 3)
    values[rng.random(values.shape) < 0.2] = np.nan
    transform = rasterio.Affine(100, 0, ORIGIN[0], 0, -120, ORIGIN[1] + 900)
    row, column = np.indices(values.shape).reshape(2, -1)
    pixels = shapely.box(*transform @ (column, row + 1), *transform @ (column + 1, row))
    share = shapely.area(shapely.intersection(areas[:, None], pixels)) / 12_000
    total, known = zonal_sums(values, transform, areas)
    assert total == pytest.approx(share @ np.nan_to_num(values.ravel()), abs=1e-6)
    assert known == pytest.approx(share @ np.isfinite(values.ravel()), abs=1e-6)


@given(seeds)
def test_a_partition_keeps_every_kind_of_total(seed):
    rng = np.random.default_rng(seed)
    areas = tiles(rng, 12, margin=500)
    table = pd.DataFrame({"people": rng.uniform(0, 900, 6), "rate": 7.0, "kind": [*"aabbbc"]})
    lines = shapely.linestrings(ORIGIN + rng.uniform(0, 1000, (6, 4, 2)))
    for vectors in (polygon_vectors(table, tiles(rng, 6)), line_vectors(table, lines)):
        found = summarise(vectors, layer(sum="people", mean="rate", by="kind"), areas)
        assert found["people"].sum() == pytest.approx(table["people"].sum())
        assert found["rate"].dropna().to_numpy() == pytest.approx(7)
        assert found[f"b_{vectors.unit}"].sum() == pytest.approx(vectors.amount[2:5].sum())
    values = rng.uniform(0, 50, (10, 10))
    transform = rasterio.Affine(100, 0, ORIGIN[0], 0, -100, ORIGIN[1] + 1000)
    assert zonal_sums(values, transform, areas)[0].sum() == pytest.approx(values.sum())


def test_line_lengths_are_near_geos_intersections():
    rng = np.random.default_rng(0)
    lines, areas = shapely.linestrings(ORIGIN + rng.uniform(0, 1000, (40, 3, 2))), blobs(rng, 5)
    expected_km = shapely.length(shapely.intersection(areas[:, None], lines)).sum(axis=1) / 1000
    found = summarise(line_vectors(pd.DataFrame(), lines), layer(), areas)
    assert found["km"].to_numpy() == pytest.approx(expected_km, rel=0.01)


@pytest.mark.parametrize(("kind", "expected"), [("count", [20, 0]), ("rate", [40 / 3, 0])])
def test_raster_gaps_are_not_zero(tmp_path, kind, expected):
    folder = write_raster(tmp_path / "r", [[10, 20, np.nan, 0]], kind)
    areas = boxes((0, 0, 150, 100), (250, 0, 400, 100), (200, 0, 300, 100), (900, 0, 950, 50))
    found = layer_features("r", folder, layer(), areas)["r"].to_numpy()
    assert found == pytest.approx([*expected, np.nan, np.nan], nan_ok=True)


@pytest.fixture
def tracts(tmp_path):
    table = {"spend": [100, 60, None], "income": [10, 40, None], "homes": [3, 1, 5]}
    shapes = boxes((0, 0, 200, 100), (200, 0, 400, 100), (400, 0, 600, 100))
    write_shapes(pd.DataFrame(table).assign(geometry=shapes), CRS, tmp_path / "tracts")
    return tmp_path / "tracts"


def test_polygon_sums_and_weighted_means(tracts):
    areas = boxes((100, 0, 500, 100), (400, 0, 600, 100), (0, 100, 600, 200))
    found = layer_features("t", tracts, layer(sum="spend", mean="income", weight="homes"), areas)
    assert found.iloc[0].to_dict() == pytest.approx({"t_spend": 110, "t_income": 55 / 2.5})
    assert found.iloc[1:].isna().all(axis=None)


def test_counts_follow_the_population_and_else_the_area(tracts, tmp_path):
    raster = write_raster(tmp_path / "raster", [[9, 1, 0, 0]], "count")
    homes = pd.DataFrame({"x_m": [50, 150], "y_m": 50, "residents": [9, 1]})
    write_points(homes, CRS, tmp_path / "points")
    areas = boxes((0, 0, 100, 100), (100, 0, 300, 100))
    for population in (raster, tmp_path / "points"):
        found = layer_features("t", tracts, layer(sum="spend"), areas, population)
        assert found["t_spend"].tolist() == pytest.approx([90, 10 + 30])
    with pytest.raises(InputError, match="several columns"):
        layer_features("t", tracts, layer(sum="spend"), areas, tracts)


def test_points_with_blanks(tmp_path):
    points = pd.DataFrame({"x_m": [1, 2, 11], "y_m": 1, "n": [2, 4, None], "k": ["a", None, "a"]})
    write_points(points, CRS, tmp_path)
    areas = boxes((0, 0, 10, 10), (10, 0, 20, 10), (20, 0, 30, 10))
    found = layer_features("p", tmp_path, layer(sum="n", mean="n", by="k"), areas)
    assert found.fillna(-1).to_dict("list") == {
        "p_n": [6, -1, 0],
        "p_n_mean": [3, -1, -1],
        "p_a_count": [1, 1, 0],
        "p_other_count": [1, 0, 0],
    }


def test_the_rarest_classes_merge():
    group, names = classes_of(pd.Series([*map(str, range(100)), "99", "99"]))
    assert len(names) == 40
    assert [names[group[-1]], names[group[98]]] == ["99", "other"]


def test_a_kriged_slope_is_recovered(tmp_path):
    xy = np.random.default_rng(0).uniform(0, 1000, (400, 2))
    write_points(pd.DataFrame({"x_m": xy[:, 0], "y_m": xy[:, 1], "v": xy[:, 0]}), CRS, tmp_path)
    areas = np.array([shapely.box(200, 200, 300, 300), shapely.Point(600, 500).buffer(200)])
    found = layer_features("v", tmp_path, layer(krige="v"), areas)
    assert found["v"].tolist() == pytest.approx([250, 600], abs=10)


def test_people_come_from_a_density_or_from_the_right_column(tmp_path):
    per_km2 = write_raster(tmp_path / "density", [[1000, 3000]], "rate")
    areas = boxes([0, 0, 50, 100], [0, 0, 200, 100])
    assert people_in(per_km2, areas) == pytest.approx([5, 40])
    homes = pd.DataFrame({"x_m": [10.0], "y_m": 10.0, "jobs": 7, "population": 600, "beds": 2})
    write_points(homes, CRS, tmp_path / "homes")
    assert people_in(tmp_path / "homes", areas, ["jobs", "population"]).tolist() == [600, 600]
    with pytest.raises(InputError, match="jobs, beds"):
        people_in(tmp_path / "homes", areas, ["jobs", "beds"])
