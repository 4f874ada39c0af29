import pytest

from tests.running import STUDIES


@pytest.fixture(scope="session")
def study_run(shared_data, finished_run):
    """Runs a real study to its report, once, and gives the city's results."""

    def run(name, *arguments):
        return finished_run(name, *arguments, config=STUDIES / f"{name}.yaml") / "results" / name

    return run
