"""A store list gives one result however it was saved, or a message that names the cause."""

import csv
import gzip
import io
import zipfile
from datetime import datetime

import geopandas as gpd
import numpy as np
import openpyxl
import pandas as pd
import pyproj
import pytest
import shapely
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from sitescout.sources.api import inspect_stores
from tests.sources.reading import BEIJING, read, refusal, write, write_features

HEADER = ["store", "name", "opened", "sales", "lon", "lat"]
ROWS = [
    ["007", "Café Müller", "2015-03-25", "1234567.5", "13.404954", "52.520008"],
    ["012", "Süß, Mitte; Ost", "2018-11-02", "850000", "13.38886", "52.517037"],
    ["103", 'The "Arcade"', "2019-01-15", "", "13.432611", "52.481722"],
]
KEYS = {"id": "store", "opened": "opened", "revenue": "sales"}
LON, LAT = ([float(row[at]) for row in ROWS] for at in (4, 5))


def as_csv(rows, delimiter=",", end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=end).writerows(rows)
    return text.getvalue()


def changed(**columns):
    """The table with new cells in the named columns."""
    rows = [list(row) for row in ROWS]
    for name, cells in columns.items():
        for row, cell in zip(rows, cells, strict=True):
            row[HEADER.index(name)] = cell
    return [HEADER, *rows]


def one_place_column(header, pattern):
    return [[*HEADER[:4], header], *([*row[:4], pattern.format(*row[4:])] for row in ROWS)]


def commas(numbers):
    return [str(number).replace(".", ",") for number in numbers]


def stores(path, **settings):
    return read("stores", {"file": path, **KEYS, **settings})


def assert_clean(result):
    table = result.data
    assert table["id"].tolist() == ["007", "012", "103"]
    assert table["name"].tolist() == [row[1] for row in ROWS]
    assert table["opened"].dt.strftime("%Y-%m-%d").tolist() == [row[2] for row in ROWS]
    np.testing.assert_array_equal(table["revenue"], [1234567.5, 850000, np.nan])
    expected_m = pyproj.Transformer.from_crs(4326, 32633, always_xy=True).transform(LON, LAT)
    np.testing.assert_allclose(table[["x_m", "y_m"]].T, expected_m, rtol=0, atol=0.01)
    records = [record.as_dict() for record in result.records]
    assert sum(record["rows_kept"] for record in records) == 3


CLEAN = as_csv([HEADER, *ROWS])
TOTALS = ["Total", "", "", "2084567.5"]
SAVED_AS = {
    "clean": CLEAN,
    "crlf": as_csv([HEADER, *ROWS], end="\r\n"),
    "cr": as_csv([HEADER, *ROWS], end="\r"),
    "no last line end": CLEAN.rstrip(),
    "tabs": as_csv([HEADER, *ROWS], "\t"),
    "excel's hint": "sep=;\n" + as_csv([HEADER, *ROWS], ";"),
    "decimal commas": as_csv(
        changed(sales=["1.234.567,50", "850.000", ""], lon=commas(LON), lat=commas(LAT)), ";"
    ),
    "title": "Our stores, 2021\n\nExported by finance,,,,,\n" + CLEAN,
    "empty rows": as_csv([[], HEADER, ROWS[0], [""] * 6, [], *ROWS[1:], [""] * 6]),
    "empty columns": as_csv([["", *row, ""] for row in [HEADER, *ROWS]]),
    "a comma after each row": as_csv([HEADER, *([*row, ""] for row in ROWS)]),
    "totals": as_csv([HEADER, *ROWS, [*TOTALS, "", ""]]),
    "totals of every column": as_csv([HEADER, *ROWS, [*TOTALS, sum(LON), sum(LAT)]]),
    "totals of a pivot table": as_csv([HEADER, *ROWS, [*TOTALS, np.mean(LON), np.mean(LAT)]]),
    "totals under wkt": as_csv([*one_place_column("wkt", "POINT ({0} {1})"), [*TOTALS, "Total"]]),
    "footnote": CLEAN + "\nSource: finance\n",
    "pasted together": as_csv([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "a row twice": as_csv([HEADER, *ROWS, ROWS[0]]),
    "padded": as_csv([[f" {cell} " for cell in row] for row in [HEADER, *ROWS]]),
    "capitals": as_csv([[header.upper() for header in HEADER], *ROWS]),
    **{
        f"{lon} and {lat}": as_csv([[*HEADER[:4], lon, lat], *ROWS])
        for lon, lat in [
            ("经度", "纬度"),
            ("lng", "lat"),
            ("X", "Y"),
            ("x coordinate", "y coordinate"),
            ("Longitude (deg)", "store_lat"),
        ]
    },
    "lon,lat": as_csv(one_place_column("location", "{0},{1}")),
    "(lat, lon)": as_csv(one_place_column("Location", "({1}, {0})")),
    "wkt": as_csv(one_place_column("geom", "POINT ({0} {1})")),
    "compass": as_csv(changed(lon=[f"{x}°E" for x in LON], lat=[f"N {y}" for y in LAT])),
    "dollars": as_csv(changed(sales=["$1,234,567.50", "$850,000", "n/a"])),
    "euros": as_csv(changed(sales=["1\u00a0234\u00a0567,50 €", "850 000 €", "-"])),
    **{
        dates[0]: as_csv(changed(opened=dates))
        for dates in [
            ["25/03/2015", "02/11/2018", "15/01/2019"],
            ["3/25/15", "11/2/18", "1/15/19"],
            ["25.03.2015", "02.11.2018", "15.01.2019"],
            ["25-Mar-15", "2 November 2018", "Jan 15, 2019"],
            ["2015年3月25日", "2018/11/2", "20190115"],
            ["2015-03-25T00:00:00Z", "2018-11-02 09:30", "43480"],
        ]
    },
}


@pytest.mark.parametrize("text", SAVED_AS.values(), ids=list(SAVED_AS))
def test_text_as_people_save_it(tmp_path, text):
    assert_clean(stores(write(tmp_path / "stores.csv", text)))


@pytest.mark.parametrize(
    ("encoding", "recorded"), [("cp1252", "cp1252"), ("utf-16", "utf_16"), ("utf-8-sig", "utf_8")]
)
def test_encodings_are_detected_and_recorded(tmp_path, encoding, recorded):
    result = stores(write(tmp_path / "stores.csv", CLEAN, encoding))
    assert_clean(result)
    assert result.records[0].encoding == recorded


@pytest.mark.parametrize("plain_rows", [0, 30, 400])
@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *((name, "gbk") for name in ["星巴克", "西单", "国贸店", "瑞幸咖啡"]),
        *((name, "cp1252") for name in ["Köln", "São João", "Größe", "Café", "McDonald’s"]),
        *((name, "utf-8") for name in ["Café", "A – B", "£5 Store", "西单"]),
    ],
)
def test_one_foreign_word_settles_the_encoding(tmp_path, name, encoding, plain_rows):
    names = ["Main St"] * (plain_rows // 3) + [name] + ["North"] * (plain_rows // 2)
    text = as_csv([["name", "lon", "lat"], *([one, 13.4, 52.5] for one in names)])
    assert read("target", write(tmp_path / "a.csv", text, encoding)).data["name"].tolist() == names


def test_the_config_can_name_columns_and_encoding(tmp_path):
    text = as_csv([["store", "Titel", "opened", "sales", "a", "b"], *ROWS])
    columns = {"name": "Titel", "lon": "a", "lat": "b"}
    assert_clean(
        stores(write(tmp_path / "a.csv", text, "cp850"), encoding="cp850", columns=columns)
    )


def typed_rows():
    return [
        [code, name, datetime.fromisoformat(day), float(sales) if sales else None, *map(float, at)]
        for code, name, day, sales, *at in ROWS
    ]


def write_xlsx(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_xlsx_with_notes_a_title_and_totals(tmp_path):
    rows = [["Our stores"], [], HEADER, *typed_rows(), ["Total", None, None, 2084567.5]]
    result = stores(write_xlsx(tmp_path / "a.xlsx", Notes=[["Ask finance"]], Stores=rows))
    assert_clean(result)
    assert result.records[0].dropped == {"totals row": 1}


def test_a_workbooks_number_is_never_taken_for_thousands(tmp_path):
    path = write_xlsx(tmp_path / "a.xlsx", Stores=[HEADER, [1, "A", 2015, 1.234, 13.4, 52.5]])
    assert stores(path).data[["id", "revenue"]].to_numpy().tolist() == [["1", 1.234]]


def test_two_likely_sheets_need_a_choice(tmp_path):
    path = write_xlsx(tmp_path / "a.xlsx", Old=[HEADER, ROWS[0]], New=[HEADER, *ROWS])
    assert "Old, New; choose one with `sheet`" in refusal("stores", path)
    assert "did you mean 'New'" in refusal("stores", {"file": path, "sheet": "Newe"})
    assert_clean(stores(path, sheet="new"))


def test_xls(tmp_path):
    book = xlwt.Workbook()
    sheet, date = book.add_sheet("Stores"), xlwt.easyxf(num_format_str="DD/MM/YY")
    for at, row in enumerate([HEADER, *typed_rows()]):
        for column, cell in enumerate(row):
            sheet.write(at, column, cell, *[date] * isinstance(cell, datetime))
    book.save(tmp_path / "a.xls")
    assert_clean(stores(tmp_path / "a.xls"))


def test_archives_and_lists_of_files(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    assert_clean(stores(tmp_path / "a.csv.gz"))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("out/stores.csv", CLEAN)
        archive.writestr("__MACOSX/out/._stores.csv", "")
    assert_clean(stores(tmp_path / "a.zip"))
    first = write(tmp_path / "first.csv", as_csv([HEADER, *ROWS[:2]]))
    result = stores([first, write_xlsx(tmp_path / "b.xlsx", Stores=[HEADER, *typed_rows()[1:]])])
    assert_clean(result)
    assert result.records[1].dropped == {"id repeated from another file": 1}


@pytest.mark.parametrize(
    ("suffix", "crs"),
    [
        ("geojson", 4326),
        ("geojson", 25833),
        ("gpkg", 3857),
        ("shp", 25833),
        ("shp.zip", 4326),
        ("fgb", 4326),
        ("parquet", 25833),
    ],
)
def test_files_with_their_own_geometry(tmp_path, suffix, crs):
    table = pd.DataFrame(ROWS, columns=HEADER).drop(columns=["lon", "lat"])
    points = gpd.GeoDataFrame(table, geometry=gpd.points_from_xy(LON, LAT), crs=4326).to_crs(crs)
    path = tmp_path / f"stores.{suffix}"
    options = {"SPATIAL_INDEX": "NO"} if suffix == "fgb" else {}
    points.to_parquet(path) if suffix == "parquet" else points.to_file(path, **options)
    assert_clean(stores(path))


def test_projected_numbers_need_their_crs(tmp_path):
    x_m, y_m = pyproj.Transformer.from_crs(4326, 25833, always_xy=True).transform(LON, LAT)
    path = write(tmp_path / "a.csv", as_csv(changed(lon=x_m, lat=y_m)))
    message = refusal("stores", path)
    assert "a.csv, row 2" in message
    assert "name their CRS" in message
    assert_clean(stores(path, datum="EPSG:25833"))
    grouped = changed(lon=[f"{x:,.3f}" for x in x_m], lat=[f"{y:,.3f}" for y in y_m])
    assert_clean(stores(write(path, as_csv(grouped)), datum=25833))


REFUSED = {
    "swapped": (as_csv(changed(lon=LAT, lat=LON)), "row 2", "look swapped", "{lon: lat, lat: lon}"),
    "one swapped": (
        as_csv(changed(lon=[*LON[:2], LAT[2]], lat=[*LAT[:2], LON[2]])),
        "row 4",
        "look swapped",
    ),
    "addresses": ("store,Address\n1,Main St 1\n", "'Address'", "geocode"),
    "one axis": ("store,lat,z\n1,52.5,3\n", "'lat' but not the other"),
    "two longitudes": ("lon,lng,lat\n13.4,13.5,52.5\n", "both 'lon' and 'lng'", "{lon: HEADER}"),
    "a header twice": ("lon,lon,lat\n13.4,13.5,52.5\n", "both 'lon' and"),
    "elsewhere": (as_csv(changed(lon=[2.3] * 3, lat=[48.8] * 3)), "misses the study area"),
    "no header": (as_csv(ROWS), "has no header"),
    "no rows": (as_csv([HEADER]), "has no rows"),
    "empty": ("", "has no rows"),
    "web page": ("<!DOCTYPE html><p>Sign in, please</p>", "web page"),
    "column": (CLEAN.replace("sales", "sale"), "`revenue`", "did you mean 'sale'"),
    "word": ("Title\n\n" + as_csv(changed(sales=[1, "1.2M", 3])), "row 5: '1.2M' in 'sales'"),
    "coordinate": (as_csv(changed(lat=[52.5, "north", 52.5])), "row 3", "not a coordinate"),
    "day or month": (
        as_csv(changed(opened=["03/04/2015", "02/11/2018", ""])),
        "row 2: '03/04/2015' in 'opened'",
        "day_first",
    ),
    "both orders": (as_csv(changed(opened=["25/03/2015", "11/22/2018", ""])), "row 3", "order"),
    "no year": (as_csv(changed(opened=["March", "", ""])), "row 2", "not a date"),
    "thousands or decimals": (
        as_csv(changed(sales=["850.000", "920.500", ""]), ";"),
        "row 2",
        "850 or 850000",
        "decimal",
    ),
    "dots for thousands": (as_csv(changed(sales=["850.000", "990", ""])), "850 or 850000"),
    "all left out": (as_csv(changed(lon=[""] * 3)), "no row that can be used (no coordinates: 3)"),
    "several points": (as_csv(one_place_column("wkt", "MULTIPOINT ({0} {1}, 13 52)")), "several"),
    "utf-16 with no mark": ("\0".join("lon,lat\n13.4,52.5\n"), "set `encoding`"),
    "thousands without quotes": (
        "store,opened,lon,lat,sales,note\n1,2015,13.4,52.5,900,\n2,2015,13.4,52.5,1,234.50,\n",
        "row 3 has 7 cells",
    ),
    "open quote": (CLEAN.replace("Café", '"Café').replace('"Süß, Mitte; Ost"', "B"), "quote"),
    "one id twice": (as_csv(changed(store=["1", "2", "1"])), "row 4", "also in ours.csv, row 2"),
}


@pytest.mark.parametrize("case", REFUSED.values(), ids=list(REFUSED))
def test_mistakes_are_named(tmp_path, case):
    text, *phrases = case
    message = refusal("stores", {"file": write(tmp_path / "ours.csv", text), **KEYS})
    assert all(phrase in message for phrase in ["ours.csv", *phrases]), message


def test_the_config_settles_what_is_ambiguous(tmp_path):
    text = as_csv(changed(opened=["03/04/2015", "", ""], sales=["850.000", "", ""]), ";")
    path = write(tmp_path / "a.csv", text)
    for day_first, decimal, month, revenue in [(True, ",", 4, 850_000), (False, ".", 3, 850)]:
        first = stores(path, day_first=day_first, decimal=decimal).data.iloc[0]
        assert (first["opened"].month, first["revenue"]) == (month, revenue)


def test_a_store_called_total_is_kept(tmp_path):
    path = write(tmp_path / "a.csv", as_csv(changed(name=["Shell", "Aral", "Total"])))
    assert stores(path).data["name"].tolist() == ["Shell", "Aral", "Total"]


def test_candidates_keep_their_other_columns(tmp_path):
    columns = {"rent": ["$1,200", None], "zip": ["01067", "10115"], "tags": [[1, 2], [3]]}
    path = write_features(tmp_path / "a.geojson", shapely.points([13.4, 2.3], 52.5), **columns)
    result = read("candidates", path)
    np.testing.assert_array_equal(result.data["rent"], [1200, np.nan])
    assert result.data["zip"].tolist() == ["01067", "10115"]
    assert result.data["tags"].tolist() == ["[1, 2]", "[3]"]
    assert result.records[0].notes == ["Beyond the area for which data is read: 1 of 2."]


def test_every_dropped_row_is_counted(tmp_path):
    rows = [["open", 13.4, 52.5]] * 200 + [["shut", 13.4, 52.5]] * 5 + [["open", 2.3, 48.8]] * 4
    rows += [["open", "", ""]] * 2 + [["open", 0, 0], ["open", "13.4.1", 52.5]]
    path = write(tmp_path / "a.csv", as_csv([["status", "lon", "lat"], *rows]))
    result = read("target", {"file": path, "exclude": {"Status": "SHUT"}})
    record = result.records[0]
    assert (record.rows_read, len(result.data)) == (213, 200)
    assert record.dropped == {
        "left out by `exclude`": 5,
        "outside the area": 4,
        "no coordinates": 3,
        "bad coordinates": 1,
    }
    assert "row 214" in record.notes[0]


def test_a_table_in_mainland_china_needs_its_datum(tmp_path):
    path = write(tmp_path / "a.csv", "名称,经度,纬度\n星巴克,116.40,39.90\n", "gbk")
    assert "states no datum" in refusal("target", path, BEIJING)
    true, shifted = (
        read("target", {"file": path, "datum": d}, BEIJING) for d in ("wgs84", "GCJ-02")
    )
    assert 450 < np.hypot(*(true.data[["x_m", "y_m"]] - shifted.data[["x_m", "y_m"]]).iloc[0]) < 650
    hong_kong = write(tmp_path / "b.csv", "lon,lat\n114.17,22.30\n")
    assert len(read("target", hong_kong, [114.1, 22.2, 114.3, 22.4]).data) == 1


def test_inspecting_a_table_suggests_its_columns(tmp_path):
    text = "Store,Store name,Banner,Date opened,Sales 2020,Sales 2021,Sales rep,lng,lat\n"
    found = inspect_stores(write(tmp_path / "a.csv", text + "1,A,B,2015,5,6,Li,116.4,39.9\n"))
    assert found.in_mainland_china
    assert found.columns == {
        "id": "Store",
        "name": "Store name",
        "chain": "Banner",
        "opened": "Date opened",
        "revenue": "Sales 2021",
    }
    assert not inspect_stores(write(tmp_path / "b.csv", CLEAN)).in_mainland_china


SITES = st.lists(
    st.tuples(
        st.text("abé西 ,;\t\"'=|", min_size=1, max_size=12).map(lambda text: f"A{text}z"),
        st.integers(0, 10**11),
        st.dates(datetime(1950, 1, 1).date(), datetime(2040, 1, 1).date()),
        st.integers(13_200_000, 13_600_000),
        st.integers(52_400_000, 52_600_000),
    ),
    min_size=1,
    max_size=12,
)


@given(
    sites=SITES,
    delimiter=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    marks=st.sampled_from([".,", ",.", ", ", ".'"]),
    date_format=st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]),
    order=st.permutations(range(6)),
    title=st.sampled_from([[], [["Stores"]], [["Stores, all", "2021"], []]]),
)
def test_any_table_comes_back_as_written(
    tmp_path_factory, sites, delimiter, encoding, marks, date_format, order, title
):
    def number(value, decimals):
        return f"{value:,.{decimals}f}".translate(str.maketrans(".,", marks))

    rows = [
        [
            f"{at:03}",
            name,
            f"{day:{date_format}}",
            number(cents / 100, 2),
            *(number(x / 1e6, 6) for x in place),
        ]
        for at, (name, cents, day, *place) in enumerate(sites)
    ]
    text = as_csv([*title, *([row[at] for at in order] for row in [HEADER, *rows])], delimiter)
    result = stores(write(tmp_path_factory.getbasetemp() / "any.csv", text, encoding))
    names, cents, days, lon, lat = zip(*sites, strict=True)
    assert result.data["id"].tolist() == [row[0] for row in rows]
    assert tuple(result.data["name"]) == names
    assert tuple(result.data["opened"].dt.date) == days
    np.testing.assert_array_equal(result.data["revenue"], np.divide(cents, 100))
    to_degrees = pyproj.Transformer.from_crs(result.area.crs, 4326, always_xy=True).transform
    found = to_degrees(result.data["x_m"].tolist(), result.data["y_m"].tolist())
    np.testing.assert_allclose(found, np.divide([lon, lat], 1e6), rtol=0, atol=1e-8)


def test_the_revenue_is_no_attribute(tmp_path):
    file = write(tmp_path / "s.csv", "lon,lat,Sales\n13.4,52.5,9\n")
    assert "is the revenue" in refusal(
        "stores", {"file": file, "revenue": "Sales", "attributes": "sales"}
    )
