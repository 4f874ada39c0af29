"""What any finished study must satisfy."""

import hashlib
import os
import re
import zipfile
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd


def assert_sound_study(city, years, scopes):
    """The promised files and columns are there, and no table has a missing number."""
    for year in years:
        folder = city / str(year)
        assert (folder / "density" / "target.tif").exists()
        assert pd.read_csv(folder / "presence.csv").set.tolist() == ["train", "test"]
        metrics = pd.read_csv(folder / "metrics.csv")
        assert sorted(zip(metrics.model, metrics.scope, metrics.split, strict=True)) == [
            (model, scope, split)
            for model in ("gd", "ols", "rf")
            for scope in scopes
            for split in ("block", "random")
        ]
        cells, scores = (gpd.read_parquet(folder / f"{n}.parquet") for n in ("cells", "forecast"))
        np.testing.assert_allclose(cells.gap, cells.predicted - cells.density)
        assert cells.geometry.equals(scores.geometry)
        assert np.isfinite(cells.select_dtypes("number")).all(axis=None)
        assert np.isfinite(scores.select_dtypes("number")).all(axis=None)
    pairs = len(years) * (len(years) - 1) // 2
    assert len(pd.read_csv(city / "verification.csv")) == pairs * len(scopes)
    assert pd.read_csv(city / "backtest.csv").groupby(["from_year", "to_year"]).ngroups == pairs
    whole_city = [city / f"{name}.csv" for name in ("verification", "backtest", "advice")]
    for file in [*city.glob("????/*.csv"), *whole_city]:
        numbers = pd.read_csv(file).drop(columns=["type", "detail"], errors="ignore")
        assert np.isfinite(numbers.select_dtypes("number")).all(axis=None), file


def contents(results):
    """Every result by its path. Seed batches and the records of runs differ by design."""
    walked = os.walk(results, followlinks=True)
    files = [Path(folder, name) for folder, _, names in walked for name in names]
    paths = {file.relative_to(results).as_posix(): file for file in files}
    skipped = r"^runs/|/work/.*/\d+-\d+\.json$|\.snakemake_timestamp$"
    return {path: _content(file) for path, file in paths.items() if not re.search(skipped, path)}


def _content(file):
    """Containers hold the time of their writing, so they are compared by what is in them."""
    if file.suffix == ".gpkg":
        layers = gpd.list_layers(file).name
        return {name: gpd.read_file(file, layer=name).to_csv() for name in layers}
    if file.suffix in (".xlsx", ".npz"):
        with zipfile.ZipFile(file) as archive:
            return {n: archive.read(n) for n in archive.namelist() if "docProps" not in n}
    return hashlib.sha256(file.read_bytes()).hexdigest()


def assert_same_results(folder, expected_folder):
    found, expected = (contents(one / "results") for one in (folder, expected_folder))
    assert len(expected) > 20
    assert not [path for path in {*found, *expected} if found.get(path) != expected.get(path)]
