import pytest

from tests import towns
from tests.running import run_workflow


@pytest.fixture(scope="session")
def full_town(tmp_path_factory):
    """An undisturbed run of every rule, on one core. Don't change it."""
    folder = tmp_path_factory.mktemp("full-town")
    run_workflow(folder, config=towns.write_full_town(folder), cores=1)
    return folder
