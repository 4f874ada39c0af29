import pytest

from sitescout.config.load import check_config, read_config
from sitescout.errors import InputError

CITY = {"years": 2020, "boundary": "b.geojson", "pois": "p.csv", "target": {"category": "cafe"}}


def problems(**changes):
    with pytest.raises(InputError) as caught:
        check_config({"cities": {"town": CITY | changes}})
    return str(caught.value)


def test_all_problems_are_listed_with_the_nearest_names():
    message = problems(
        zone="z.geojson",
        pois=[{"file": "a.csv"}, {"file": "b.csv", "datun": "gcj02"}],
        layers={"price": {"file": "p.csv", "krig": "PRICE"}},
        study={"seed": 3, "cell_m": -5},
    )
    assert "cities.town.zone: unknown key; did you mean 'zones'?" in message
    assert "cities.town.pois[2].datun: unknown key; did you mean 'datum'?" in message
    assert "layers.price.krig: unknown key; did you mean 'krige'?" in message
    assert "study.seed: unknown key; did you mean 'seeds'?" in message
    assert "study.cell_m: input should be greater than or equal to 1, not -5" in message


def test_keys_that_need_each_other_say_so():
    assert "need target" in problems(target=None)
    assert "needs `forecast.weights`" in problems(forecast={"rank_by": "scorecard"})
    assert "needs the city's `roads`" in problems(forecast={"near_road_m": 100})


@pytest.mark.parametrize("name", ["../up", "a/b", "a b", "-x", "{year}", "a\n"])
def test_a_name_cannot_leave_its_folder(name):
    with pytest.raises(InputError, match="names a folder"):
        check_config({"cities": {name: CITY}})


def test_a_city_overrides_only_what_it_names():
    cities = {"a": CITY | {"study": {"cell_m": 100}}, "北京": CITY}
    project = check_config({"cities": cities, "study": {"seeds": 3, "cell_m": 250}})
    assert [(c.study.seeds, c.study.cell_m) for c in project.cities.values()] == [
        (3, 100),
        (3, 250),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_codes_and_words_stay_as_typed(tmp_path, encoding):
    path = tmp_path / "c.yaml"
    path.write_text("a: [050500, NO, 12:30, 2020-01-02, 40, true, 咖啡]", encoding=encoding)
    assert read_config(path) == {"a": ["050500", "NO", "12:30", "2020-01-02", 40, True, "咖啡"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [("a: 1\na: 2", "given twice"), ("a: [1", "not valid YAML"), ("", "starting with `cities:`")],
)
def test_a_broken_file_is_named(tmp_path, text, message):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_config(tmp_path / "c.yaml")


def test_references_are_checked():
    people = {"population": "people.tif", "spend": {"file": "s.zip", "share_by": "populaton"}}
    assert "did you mean 'population'" in problems(layers=people)
    twice = [{"file": "a.csv", "krige": "price"}, {"file": "b.csv", "krige": "precio"}]
    assert "different columns" in problems(layers={"price": twice})
    stores = {"file": "s.csv", "revenue": "sales"}
    assert "needs the city's `pois`" in problems(pois=None, stores=stores)
