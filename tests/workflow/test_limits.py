"""Work past the limits is refused before anything large is allocated."""

import resource

import pytest

from tests import towns
from tests.running import sitescout, write_config

CAP_BYTES = 3 * 2**30
COUNTRY = {"boundary": {"bbox": [-4, 0.5, 8, 9]}}


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))


@pytest.mark.parametrize(
    ("city", "study", "message"),
    [
        (COUNTRY, {"cell_m": 10}, "cells; the limit is 1,000,000"),
        ({"boundary": {"bbox": [-30, -30, 40, 40]}}, {}, "km across, past the limit"),
        ({}, {"radius_m": 5e6}, "study.radius_m"),
        ({}, {"cell_m": 15, "radius_m": 50_000}, "kernel"),
    ],
)
@pytest.mark.parametrize("command", ["check", pytest.param("run", marks=pytest.mark.full)])
def test_refused_under_a_memory_cap(tmp_path, command, city, study, message):
    config = towns.write_town(tmp_path, {2020: towns.town()}, **city)
    write_config(tmp_path, config | {"study": study})
    run = sitescout(tmp_path, command, check=False, preexec_fn=capped)
    assert run.returncode
    assert message in " ".join(run.output.split())
    assert "Traceback" not in run.output
