"""The real studies' reports, on the runs that tests/studies makes."""

import pytest
from playwright.sync_api import expect

from tests.report.pages import try_everything
from tests.running import STUDIES
from tests.studies.test_smaller_cities import FEWER_SEEDS

pytestmark = pytest.mark.full


@pytest.mark.parametrize(
    ("name", "arguments", "first_screen", "credit"),
    [
        ("beijing-starbucks", ("--config", "study={seeds: 3}"), "tend to open", "Starbucks China"),
        ("las-palmas", FEWER_SEEDS, "Not tested", "OpenStreetMap"),
        ("melbourne", FEWER_SEEDS, "Melbourne (CBD)", "Census of Land Use"),
        ("sydney", FEWER_SEEDS, "too small to judge", "OpenStreetMap"),
    ],
)
def test_a_real_report_is_small_and_works(
    shared_data, finished_run, visit, name, arguments, first_screen, credit
):
    run = finished_run(name, *arguments, config=STUDIES / f"{name}.yaml")
    path = run / "results" / name / "report.html"
    assert path.stat().st_size < 5e6
    page = visit(path)
    expect(page.locator(".answer")).to_contain_text(first_screen)
    expect(page.locator(".credits")).to_contain_text(credit)
    expect(page.locator("#table-sources")).to_contain_text(credit)
    expect(page.locator(".synthetic")).to_have_count(0)
    try_everything(page)
