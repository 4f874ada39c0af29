import csv

import numpy as np
import pandas as pd

from sitescout.tables import read_json, write_csv, write_json


def test_text_never_becomes_a_formula_and_numbers_stay_numbers(tmp_path):
    names = ["=1+1", "+cmd|x", "@SUM(A1)", "-2+3", "-5", "咖啡", None]
    write_csv(pd.DataFrame({"=name": names, "gap": -1.5}), tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(encoding="utf-8-sig") as stream:
        first, second = zip(*csv.reader(stream), strict=True)
    assert first == ("'=name", "'=1+1", "'+cmd|x", "'@SUM(A1)", "'-2+3", "-5", "咖啡", "")
    assert set(second[1:]) == {"-1.5"}


def test_json_is_strict(tmp_path):
    write_json({"a": np.array([1.5, np.nan]), "b": np.int64(2), "c": np.inf}, tmp_path / "t.json")
    assert read_json(tmp_path / "t.json") == {"a": [1.5, None], "b": 2, "c": None}
