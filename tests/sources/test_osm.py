import osmium
import pandas as pd
import pytest

from sitescout.errors import InputError
from sitescout.sources import osm
from sitescout.sources.osm_tags import selector_for
from tests.sources.reading import read, refusal, write

CAFE = {"category": "cafe"}


def square(first, lon):
    corners = [(0, 0), (2, 0), (2, 2), (0, 2)]
    return [
        f"n{first + n} x{lon + x / 1e4:.5f} y{52.5 + y / 1e4}" for n, (x, y) in enumerate(corners)
    ]


TOWN = [
    "n1 Tamenity=cafe,name=Point x13.35 y52.5",
    "n2 Tamenity=cafe x13.4001 y52.5001",
    "n3 Tamenity=cafe,name=Tenant x13.4101 y52.5001",
    "n4 Tamenity=bench x13.36 y52.5",
    "n5 Tamenity=cafe,name=Paris x2.3 y48.8",
    "n6 Thighway=bus_stop x13.37 y52.5",
    "n7 Tshop=vacant x13.38 y52.5",
    "n8 x2.31 y48.8",
    *square(10, 13.40),
    *square(20, 13.41),
    *square(30, 13.42),
    *square(40, 13.43),
    "w1 Tamenity=cafe,name=Twice,building=yes Nn10,n11,n12,n13,n10",
    "w2 Tshop=mall,name=Mall Nn20,n21,n22,n23,n20",
    "w3 Tamenity=cafe,name=Building,cuisine=tea;cake Nn30,n31,n32,n33,n30",
    "w4 Nn40,n41,n42",
    "w5 Tbuilding=retail Nn42,n43,n40",
    "w6 Tamenity=cafe,name=Lost Nn97,n98,n99,n97",
    "w7 Thighway=primary,oneway=-1 Nn10,n20,n99,n30,n40",
    "w8 Thighway=residential Nn1,n4",
    "w9 Thighway=residential Nn98,n99",
    "w10 Thighway=motorway Nn5,n1",
    "w11 Thighway=primary,amenity=parking Nn5,n8",
    "r1 Ttype=multipolygon,amenity=cafe,name=Relation Mw4@outer,w5@outer",
]


@pytest.fixture
def town(tmp_path):
    path = tmp_path / "town.osm.pbf"
    with osmium.SimpleWriter(path) as writer:
        osmium.apply(str(write(tmp_path / "town.opl", "\n".join(TOWN) + "\n")), writer)
    return path


def test_shops_count_once_however_they_are_mapped(town):
    result = read("pois", town, target=CAFE)
    pois = result.data.set_index("name")
    assert {*pois.query("is_target").index} == {"Point", "Twice", "Tenant", "Building", "Relation"}
    assert sorted(pois["category"]) == ["cafe"] * 5 + ["shopping", "transport"]
    # The outlines are squares in a row, so their centres are too.
    gaps_m = pois.loc[["Twice", "Mall", "Building", "Relation"], "x_m"].diff().dropna()
    assert gaps_m.tolist() == pytest.approx([679] * 3, abs=1)
    assert result.records[0].dropped == {
        "nodes missing": 1,
        "mapped as both a point and an outline": 1,
        "street furniture or other non-place": 2,
    }
    assert result.records[0].licence == "ODbL 1.0"


@pytest.mark.parametrize("selector", ["cuisine=cake", "building=retail", "amenity=bench", "mall"])
def test_any_tag_can_be_the_target(town, selector):
    assert read("pois", town, target={"category": selector}).data["is_target"].sum() == 1


def test_a_road_is_cut_where_its_nodes_are_missing(town):
    result = read("roads", town)
    roads = result.data
    assert roads["road_class"].tolist() == ["primary", "primary", "residential", "motorway"]
    assert roads["is_main"].tolist() == [True, True, False, True]
    assert roads["oneway"][0] == "-1"
    assert [line.length for line in roads["geometry"][:2]] == pytest.approx([679, 679], abs=1)
    assert result.records[0].dropped == {"nodes missing": 1}


def test_the_shortcut_for_large_files_keeps_the_same_roads(town, monkeypatch):
    whole = read("roads", town)
    monkeypatch.setattr(osm, "_MOST_NODES_READ_IN_VAIN", 0)
    clipped = read("roads", town)
    pd.testing.assert_frame_equal(clipped.data, whole.data)
    assert clipped.records[0].dropped == {}


def test_ways_may_come_before_their_nodes(town, tmp_path):
    backwards = write(tmp_path / "backwards.opl", "\n".join(reversed(TOWN)) + "\n")
    for name in ("pois", "roads"):
        pd.testing.assert_frame_equal(read(name, backwards).data, read(name, town).data)


def test_mistakes_are_named(town):
    assert "town.osm.pbf misses the study area" in refusal("pois", town, [-1, 51, 0, 52])
    assert "can't serve as `zones`" in refusal("zones", town)
    bench = write(town.with_name("bench.opl"), TOWN[3] + "\n")
    assert "no row that can be used (street furniture" in refusal("pois", bench)
    town.write_bytes(town.read_bytes()[:-20])
    assert "download it again" in refusal("roads", town)


@pytest.mark.parametrize(
    ("file", "bbox", "cafes", "mapped_twice"),
    [
        ("las-palmas/las-palmas-2023.osm.pbf", [-15.6, 28, -15.35, 28.2], 301, 1),
        ("sydney/sydney-2020.osm.pbf", [151.19, -33.88, 151.23, -33.84], 117, 0),
        ("sydney/sydney-2023.osm.pbf", [151.19, -33.88, 151.23, -33.84], 148, 0),
    ],
)
def test_the_cafes_of_real_extracts(shared_data, file, bbox, cafes, mapped_twice):
    tagged = osmium.FileProcessor(shared_data / file)
    assert sum(1 for _ in tagged.with_filter(osmium.filter.TagFilter(("amenity", "cafe")))) == cafes
    pois = read("pois", shared_data / file, bbox, target=CAFE).data
    assert pois["is_target"].sum() == (pois["category"] == "cafe").sum() == cafes - mapped_twice


def test_kinds_of_store_as_users_type_them():
    typed = {"Coffee shop": "cafe", "cafés": "cafe", "coffee": "cafe", "Pharmacies": "pharmacy"}
    typed |= {"shoe store": "shoes", "fast-food": "fast_food", "Shop = bakery": "shop=bakery"}
    assert {word: selector_for(word) for word in typed} == typed
    with pytest.raises(InputError, match="try supermarket"):
        selector_for("supermarkt")
