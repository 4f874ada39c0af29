"""The workflow on a real SLURM cluster, such as the one that .ci/start-slurm starts."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests import towns
from tests.outputs import assert_same_results
from tests.running import run_command, sitescout, write_config

pytestmark = [
    pytest.mark.full,
    # Asked for by name, so that no one's real cluster gets test jobs.
    pytest.mark.skipif(
        not os.environ.get("SITESCOUT_TEST_SLURM"),
        reason="needs a SLURM cluster and SITESCOUT_TEST_SLURM=1",
    ),
]


def test_a_cluster_run_with_a_cancelled_job_equals_a_local_one(tmp_path, tmp_path_factory):
    local = tmp_path_factory.mktemp("local")
    for folder in (local, tmp_path):
        write_config(folder, towns.write_town(folder, {2020: towns.town()}))
    sitescout(local, "run")
    command = [
        Path(sys.executable).with_name("sitescout"),
        "run",
        "--profile",
        "slurm",
        "--verbose",
    ]
    command += ["--slurm-status-command=squeue", "--slurm-init-seconds-before-status-checks=2"]
    command += ["--seconds-between-status-checks=1", "--config", "study={seeds_per_job: 1}"]
    log, cancelled = tmp_path / "run.log", None
    with log.open("w") as stream:
        run = subprocess.Popen(command, cwd=tmp_path, stdout=stream, stderr=stream)
    try:
        while not cancelled and run.poll() is None:
            running = run_command(["squeue", "-h", "-t", "RUNNING", "-o", "%i %Z %k"]).output
            if found := re.search(rf"(\d+) {re.escape(str(tmp_path))} rule_density", running):
                time.sleep(2)
                cancelled = not run_command(["scancel", found[1]], check=False).output
            time.sleep(0.2)
        assert run.wait(900) == 0, log.read_text()[-6000:]
    finally:
        run.terminate()
    assert cancelled
    assert_same_results(tmp_path, local)

    queue = run_command(["squeue", "-h", "-t", "all", "-o", "%Z %k %m %T"]).output.splitlines()
    jobs = [line.split()[1:] for line in queue if line.startswith(f"{tmp_path} ")]
    ((name, first_memory, _),) = [job for job in jobs if job[2] == "CANCELLED"]
    (memory,) = [job[1] for job in jobs if job[0] == name and job[2] == "COMPLETED"]
    assert int(memory.rstrip("M")) == 2 * int(first_memory.rstrip("M"))
    assert sum(job[0].startswith("rule_unpruned") for job in jobs) == 2
    assert not any(job[0].startswith(("rule_shortlist", "rule_read_quality")) for job in jobs)
