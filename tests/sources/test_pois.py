"""Categories from Amap, Overture and any column."""

import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely

from sitescout.sources import amap_classes
from tests.sources.reading import BEIJING, read, refusal, write

CAFE = {"category": "cafe"}


def test_every_class_of_amap_has_one_category_by_code_and_by_name(shared_data):
    table = pd.read_csv(shared_data / "amap" / "poi_codes.csv", dtype=str)
    assert len(table) == 869
    for code, *names in table.itertuples(index=False):
        spellings = [code, str(int(code)), ";".join(names[:3]), ";".join(names[3:])]
        (group,) = {amap_classes.classify(text)[0] for text in spellings}
        assert group != "", code
        assert (group == "cafe") == code.startswith("0505"), code
        assert (group is None) == code.startswith("19"), code


def test_amaps_own_replies(shared_data, tmp_path):
    path = shared_data / "amap" / "v3_pois.json"
    records = json.loads(path.read_bytes())
    reply = write(tmp_path / "a.json", json.dumps({"status": "1", "count": "20", "pois": records}))
    assert "states no datum" in refusal("pois", path, BEIJING)
    for file in (path, reply):
        pois = read("pois", {"file": file, "source": "amap"}, [115, 39, 118, 41])
        assert pois.records[0].datum == "gcj02"
        assert pois.data["name"].tolist() == [record["name"] for record in records]
        assert pois.data.loc[0, ["category", "kind"]].tolist() == ["education_culture", "141201"]


@pytest.mark.parametrize(
    ("selector", "names"),
    [
        ("cafe", "ABD"),
        ("050500", "ABD"),
        ("咖啡厅", "ABD"),
        ("Coffee shop", "ABD"),
        ("050501", "A"),
    ],
)
def test_a_target_among_amaps_classes(tmp_path, selector, names):
    codes = {"A": "50501", "B": "050500", "C": "050100", "D": "060100|050502", "E": "190301"}
    rows = "".join(f'{name},{code},"116.4,39.9"\n' for name, code in codes.items())
    path = write(tmp_path / "a.csv", "name,typecode,location\n" + rows)
    pois = read("pois", {"file": path, "datum": "gcj02"}, BEIJING, target={"category": selector})
    assert pois.data["category"].tolist() == ["cafe", "cafe", "catering", "cafe"]
    assert "".join(pois.data.query("is_target")["name"]) == names
    assert pois.records[0].dropped == {"place name or address": 1}


def test_groups_of_any_column(tmp_path):
    rows = "".join(f"{code},13.4,52.5\n" for code in ["4511", "4512.0", "4520", "45", "", "0"])
    groups = {"cafe": 4511, "takeaway": 4512, "food": "45??", "vacant": 0}
    categories = {"column": "code", "groups": groups}
    source = {"file": write(tmp_path / "a.csv", "Code,x,y\n" + rows), "categories": categories}
    pois = read("pois", source, target={"category": 4511}).data
    assert pois["category"].tolist() == ["cafe", "takeaway", "food", "other", "other", "vacant"]
    assert pois["is_target"].tolist() == [True] + [False] * 5
    assert "did you mean 'cafe'" in refusal("pois", source, target={"category": "caffe"})


def test_spellings_of_a_category_are_one(tmp_path):
    rows = "".join(f"{kind},13.4,52.5\n" for kind in ["Cafe", "ＣＡＦＥ. ", "Cafe", "Bank"])
    pois = read("pois", write(tmp_path / "a.csv", "category,lon,lat\n" + rows), target=CAFE).data
    assert pois["category"].tolist() == ["Cafe", "Cafe", "Cafe", "Bank"]
    assert pois["is_target"].sum() == 3


def test_a_place_listed_twice_under_one_id_counts_once(tmp_path):
    rows = "".join(f"{code},cafe,13.4,52.5\n" for code in ["B01", "B02", "B01", "", ""])
    pois = read("pois", write(tmp_path / "a.csv", "id,category,lon,lat\n" + rows))
    assert len(pois.data) == 4
    assert pois.records[0].dropped == {"copy of another row": 1}
    assert pois.records[0].notes[0].endswith("are kept: 1.")


def test_overture_gives_the_same_in_both_schemas(tmp_path):
    paths = [
        ["food_and_drink", "non_alcoholic_beverage_venue", "coffee_shop"],
        ["food_and_drink", "casual_eatery", "cafe"],
        ["food_and_drink", "casual_eatery", "cafe", "internet_cafe"],
        ["food_and_drink", "restaurant", "thai_restaurant"],
        ["shopping", "shoe_store"],
        [None],
    ]
    common = {
        "id": list("abcdef"),
        "names": [{"primary": name} for name in "ABCDEF"],
        "geometry": [shapely.Point(13.4, 52.5 + at / 100).wkb for at in range(6)],
    }
    old = {"categories": [{"primary": path[-1], "alternate": ["bar"]} for path in paths]}
    new = {
        "taxonomy": [path[0] and {"primary": path[-1], "hierarchy": path} for path in paths],
        "basic_category": [path[:3][-1] for path in paths],
    }
    for columns in (old, new):
        pq.write_table(pa.table(common | columns), tmp_path / "a.parquet")
        result = read("pois", tmp_path / "a.parquet", target=CAFE)
        groups = ["cafe", "cafe", "daily_life", "catering", "shopping", "other"]
        assert result.data["category"].tolist() == groups
        assert result.data.query("is_target")["name"].tolist() == ["A", "B"]
        assert result.records[0].credit == "Overture Maps Foundation"


def test_overtures_sample(shared_data):
    path, box = shared_data / "overture" / "places_2025_sample.parquet", [-95, 30, -76, 44]
    result = read("pois", path, box, target=CAFE, margin_m=0)
    table = pd.read_parquet(path)
    inside = shapely.intersects(shapely.box(*box), shapely.from_wkb(table["geometry"]))
    kinds = table["categories"][inside].map(lambda one: one and one["primary"])
    assert len(result.data) == inside.sum()
    assert result.data["is_target"].sum() == kinds.isin(["cafe", "coffee_shop"]).sum() > 0
    assert (result.data["category"][kinds.notna().to_numpy()] == "other").mean() < 0.15
