from contextlib import ExitStack
from datetime import date

import pytest

from sitescout.fetch import services
from tests.fetch.project import Project, plan_for
from tests.standins.server import serve, serve_all


@pytest.fixture(autouse=True)
def online(tmp_path, monkeypatch):
    """Puts stand-ins online, by their service's name. All others answer 404."""
    with ExitStack() as stack:

        def start(context):
            for name, value in stack.enter_context(context).items():
                monkeypatch.setenv(name, value)

        start(serve_all(tmp_path / "state"))
        yield lambda **standins: start(serve(**standins))


@pytest.fixture
def project(tmp_path):
    return lambda **settings: Project(plan_for(tmp_path, **settings))


@pytest.fixture
def set_today(monkeypatch):
    return lambda day: monkeypatch.setattr(services, "today", lambda: date.fromisoformat(day))
