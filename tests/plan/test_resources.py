import json

from sitescout.plan.checksums import checksum
from sitescout.plan.resources import NEEDS, size_mb, threads_for


def sparse(path, mb):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as stream:
        stream.truncate(mb * 10**6)
    return path


def test_requests_grow_with_folders_snapshots_and_retries(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sparse(tmp_path / "features/stores/data.parquet", 3)
    receipt = sparse(tmp_path / "results/town/fetched/2020/pois/0.json", 0)
    receipt.write_text(json.dumps({"files": [str(sparse(tmp_path / "snapshot.parquet", 100))]}))
    assert size_mb(["features", "not made yet"]) == threads_for(["features"], 1) == 3
    assert size_mb([receipt.relative_to(tmp_path)]) == 100
    need, large = NEEDS["read"], ["snapshot.parquet"]
    assert need.memory_mb([]) < need.memory_mb(large) == need.memory_mb(large, attempt=3) / 4
    assert need.memory_mb([sparse(tmp_path / "country.osm.pbf", 5000)]) < 4000


def test_a_remembered_checksum_does_not_outlive_the_contents(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".snakemake").mkdir()
    file, found = tmp_path / "a.csv", []
    for text in ("one", "two!", "one"):
        file.write_text(text)
        found += [checksum.__wrapped__(str(file)), checksum.__wrapped__(str(file))]
    assert found[0] == found[1] == found[4] != found[2] == found[3]
