import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

from sitescout.errors import InputError
from tests.standins.census import KEY, Census
from tests.standins.rasters import zipped
from tests.standins.server import Files

# Two states side by side, and a third far away. The first has a leading zero.
TRACTS = {"06001000100": -100.1, "06001000200": -100.0, "19001000100": -99.9, "20001000100": -90}
MANY = [f"B01001_{number:03}E" for number in range(1, 56)]


@pytest.fixture
def census(online, monkeypatch, tmp_path):
    monkeypatch.setenv("CENSUS_API_KEY", KEY)
    boxes = [shapely.box(west, 40, west + 0.1, 40.1) for west in TRACTS.values()]
    tracts = gpd.GeoDataFrame({"GEOID": list(TRACTS)}, geometry=boxes, crs=4269)
    tracts["STATEFP"] = tracts["GEOID"].str[:2]
    layers = {f"{state}_tract": part for state, part in tracts.groupby("STATEFP")}
    shapes = Files()
    for name, layer in (layers | {"us_state": tracts.dissolve("STATEFP").reset_index()}).items():
        layer.to_file(tmp_path / f"{name}.shp")
        parts = {file.name: file.read_bytes() for file in tmp_path.glob(f"{name}.*")}
        shapes.files[f"GENZ2021/shp/cb_2021_{name}_500k.zip"] = zipped(parts)
    columns = {"B01003_001E": [100, None, 300, 400], "B19013_001E": [250_001, 2, -666666666, 4]}
    columns |= {code: [number] * 4 for number, code in enumerate(MANY)}
    service = Census(pd.DataFrame(columns, list(TRACTS), dtype=object), [2020, 2021, 2023])
    online(census=service, census_shapes=shapes)
    return service


@pytest.fixture
def town(project):
    def build(bbox=(-100.05, 40.02, -99.85, 40.08), **layer):
        return project(boundary={"bbox": bbox}, layers={"acs": {"source": "acs", **layer}})

    return build


def test_tracts_of_two_states_come_with_gaps_as_gaps(town, census):
    town = town(sum=["B01003_001E"], mean=["income"], variables={"income": "B19013_001E"})
    read = town.read("layer-acs")
    np.testing.assert_equal(read.data["B01003_001E"].to_numpy(), [100, np.nan, 300])
    np.testing.assert_equal(read.data["income"].to_numpy(), [250_001, 2, np.nan])
    assert "The data of 2021 stands for 2022." in read.records[0].notes
    assert "1 of 3 tracts have no income." in read.records[0].notes
    assert pd.read_parquet(town.fetch("layer-acs")["files"][0])["GEOID"].tolist() == [*TRACTS][:3]
    assert not any(KEY.encode() in file.read_bytes() for file in town.snapshots[0].iterdir())


def test_more_variables_than_one_request_takes(town, census):
    assert town(sum=MANY, states=6).read("layer-acs").data[MANY].iloc[1].tolist() == [*range(55)]


@pytest.mark.parametrize(
    ("key", "layer", "message"),
    [
        ("", {"sum": "B01003_001E"}, "needs a key in the environment variable CENSUS_API_KEY"),
        ("not-the-key", {"sum": "B01003_001E"}, "refused CENSUS_API_KEY"),
        (KEY, {"sum": "B99999_001E"}, "unknown variable 'B99999_001E'"),
        (KEY, {"sum": "income"}, "needs Census variables"),
        (KEY, {"sum": "B01003_001E", "states": "Iowa"}, "FIPS"),
        (KEY, {"sum": "B01003_001E", "bbox": [2, 48, 3, 49]}, "no US census tract"),
    ],
)
def test_mistakes_are_named_without_the_key(town, census, monkeypatch, key, layer, message):
    monkeypatch.setenv("CENSUS_API_KEY", key)
    with pytest.raises(InputError, match=message) as raised:
        town(**layer).fetch("layer-acs")
    assert not key or key not in str(raised.value)
