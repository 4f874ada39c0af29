"""Killed runs, full disks and broken cities."""

import os
import random
import shutil
import signal
import subprocess
import time

import pytest

from sitescout.tables import read_json
from tests import towns
from tests.outputs import assert_same_results
from tests.running import run_command, run_workflow, sitescout, workflow_command, write_config

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def full_town(tmp_path_factory):
    """An undisturbed run of every rule."""
    folder = tmp_path_factory.mktemp("full-town")
    run_workflow(folder, config=towns.write_full_town(folder))
    return folder


def start(folder, config):
    """A run in a process group of its own, once its first job has started."""
    log = folder / "killed.log"
    with log.open("w") as stream:
        command = workflow_command(folder, config=config)
        run = subprocess.Popen(command, stdout=stream, stderr=stream, start_new_session=True)
    while run.poll() is None and "jobid" not in log.read_text():
        time.sleep(0.05)
    return run


def test_twenty_kills_change_no_result(tmp_path, full_town):
    config, rng, kills = towns.write_full_town(tmp_path), random.Random(7), 0
    while kills < 20:
        run = start(tmp_path, config)
        try:
            run.wait(rng.uniform(0, 5) if kills % 2 else rng.uniform(0, 2))
        except subprocess.TimeoutExpired:
            # Every third kill spares the jobs, which go on writing with no one to record them.
            (os.killpg if kills % 3 else os.kill)(run.pid, signal.SIGKILL)
            run.wait()
            kills += 1
        else:  # done too soon: check it, and begin again
            assert run.returncode == 0, (tmp_path / "killed.log").read_text()[-4000:]
            assert_same_results(tmp_path, full_town)
            shutil.rmtree(tmp_path / "results")
    run_workflow(tmp_path, config=config)
    assert_same_results(tmp_path, full_town)


def test_a_second_run_in_one_folder_is_refused(tmp_path):
    config = towns.write_town(tmp_path, {2020: towns.town()})
    first = start(tmp_path, config)
    try:
        os.killpg(first.pid, signal.SIGSTOP)
        second = sitescout(tmp_path, "run", check=False)
        assert second.returncode
        assert "another run is at work" in second.output
    finally:
        os.killpg(first.pid, signal.SIGKILL)
        first.wait()


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if run_command(["mount", "-t", "tmpfs", "tmpfs", disk], check=False).returncode:
        pytest.skip("filling a disk needs the right to mount one")
    yield disk
    run_command(["umount", "--lazy", disk])


def test_a_full_disk_changes_no_result(small_disk, full_town):
    write_config(small_disk, towns.write_full_town(small_disk))
    files = [file for file in (full_town / "results").rglob("*") if file.is_file()]
    needed, used = sum(file.stat().st_size for file in files), shutil.disk_usage(small_disk).used
    for share in (0.03, 0.15, 0.3, 0.45, 0.6, 0.8, 1):
        size = used + int(share * needed)
        run_command(["mount", "-o", f"remount,size={size}", small_disk])
        run = sitescout(small_disk, "run", check=False)
        assert run.returncode
        assert run.output.strip().endswith("run again to go on from here"), run.output
    run_command(["mount", "-o", f"remount,size={used + 10 * needed}", small_disk])
    sitescout(small_disk, "run")
    assert_same_results(small_disk, full_town)


def test_broken_cities_do_not_stop_a_sound_one(tmp_path):
    config = towns.write_town(tmp_path, {2020: towns.town()})
    town = config["cities"]["town"]
    config["cities"] = {
        "no-file": town | {"pois": "absent.csv"},
        "no-layer": town | {"layers": {"people": "people_{year}.tif"}},
        "no-target": town | {"target": {"category": "cafee"}},
        "town": town,
    }
    write_config(tmp_path, config)
    run = sitescout(tmp_path, "run", "--keep-going", check=False)
    assert run.returncode
    assert (tmp_path / "results/town/report.html").exists()
    for cause in ("absent.csv", "people_2020.tif", "did you mean 'cafe'"):
        assert cause in run.output
    assert "Traceback" not in run.output
    assert read_json(next(tmp_path.glob("results/runs/*.json")))["outcome"] == "failed"
