import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from sitescout.errors import InputError
from tests.standins.overture import overture_services, places_table
from tests.standins.server import Reply

LON, LAT = np.random.default_rng(0).uniform((10, 0), (10.2, 5), (20_000, 2)).T
KINDS = np.resize(["coffee_shop", "restaurant", "cafe", "bar"], len(LON))


@pytest.fixture
def town(project, set_today):
    set_today("2027-01-04")
    usual = {"years": [2027], "boundary": {"bbox": [10.05, 2, 10.15, 2.1]}, "margin_m": 0}
    return lambda **changes: project(**usual | {"pois": {"source": "overture"}} | changes)


@pytest.mark.parametrize("schema", ["categories", "taxonomy"])
def test_the_box_is_read_in_either_schema_and_the_rest_is_not_sent(town, online, schema):
    online(**(services := overture_services(places_table(LON, LAT, KINDS, schema), "2026-12-16.0")))
    read = town().read("pois")
    inside = (np.abs(LON - 10.1) < 0.05) & (np.abs(LAT - 2.05) < 0.05)
    assert sorted(read.data["name"]) == sorted(f"Synthetic {n}" for n in np.flatnonzero(inside))
    assert read.data["is_target"].sum() == inside[::2].sum()
    assert "The data of 2026-12-16 stands for 2027." in read.records[0].notes
    bucket = services["overture"]
    assert bucket.sent_bytes < sum(map(len, bucket.files.values())) / 4


def test_overtures_real_sample_is_cut_to_the_box(town, online, shared_data):
    places = pq.read_table(shared_data / "overture" / "places_2025_sample.parquet")
    online(**overture_services(places, "2026-12-16.0"))
    receipt = town(boundary={"bbox": [-90, 35, -80, 42]}).fetch("pois")
    boxes = pd.json_normalize(places["bbox"].to_pylist())
    inside = boxes.eval("-90 < xmin < -80 and 35 < ymin < 42")
    assert inside.sum() > 100
    truth = set(places["id"].to_pandas()[inside])
    assert truth <= set(found := pd.read_parquet(receipt["files"][0])["id"])
    assert len(found) <= len(truth) + 2


@pytest.mark.parametrize("year", [2025, 2026])
def test_a_later_release_never_stands_for_a_past_year(town, online, year):
    online(**overture_services(places_table(LON, LAT, KINDS, "taxonomy"), "2027-01-02.0"))
    with pytest.raises(InputError, match="can't stand for"):
        town(years=[year]).fetch("pois")


@pytest.mark.parametrize("after", [3, 4, 6])
def test_a_failure_midway_stores_nothing(town, online, after):
    online(**(services := overture_services(places_table(LON, LAT, KINDS, "taxonomy"), "2027-01")))
    services["overture"].faults = [None] * after + [Reply(status=503)] * 99
    with pytest.raises(InputError, match="HTTP 503"):
        town().fetch("pois")
    assert not town().snapshots
