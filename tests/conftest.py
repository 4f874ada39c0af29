import os
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from sitescout.config.load import read_config
from tests.running import ROOT, run_workflow

# Tests run side by side, where numeric libraries' own threads only wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the real data and oracles in ../shared/data are absent")
    return SHARED_DATA


@pytest.fixture(scope="session")
def finished_run(tmp_path_factory):
    """Runs a workflow once for all tests and workers, and gives its folder. Don't change it."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def run(name, *arguments, config=None):
        folder, done = base / f"run-{name}", base / f"run-{name}.done"
        with FileLock(base / f"run-{name}.lock"):
            if not done.exists():
                folder.mkdir(exist_ok=True)
                run_workflow(folder, *arguments, config=config)
                done.touch()
        return folder

    return run


@pytest.fixture(scope="session")
def small_run(finished_run):
    """The whole demo, with few seeds."""
    config = read_config(ROOT / "config" / "config.yaml") | {"study": {"seeds": 4}}
    return finished_run("demo", config=config)
