import shutil
from dataclasses import dataclass, field

import pytest
from playwright.sync_api import sync_playwright

from sitescout.config.load import check_config, read_config
from sitescout.plan.inputs import Plan
from sitescout.plan.report import about, report_inputs
from sitescout.report.results import Results
from tests.running import ROOT


@pytest.fixture(scope="session")
def demo(small_run):
    return small_run / "results" / "demo"


@pytest.fixture
def results(small_run):
    plan = Plan(check_config(read_config(ROOT / "config" / "config.yaml")), ROOT)
    files = {key: str(small_run / path) for key, path in report_inputs(plan, "demo").items()}
    return Results(files, **about("demo", plan.cities["demo"]))


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on the PATH, so the report's browser tests are skipped")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@dataclass
class Watched:
    errors: list = field(default_factory=list)
    requests: list = field(default_factory=list)


@pytest.fixture
def visit(browser):
    """Opens a page from disk. The test fails on a console error, or on any request."""
    seen, contexts = Watched(), []

    def open_page(path, *, width=1440, tiles_from=None, **options):
        def note(request):
            allowed = ("data:", "blob:", path.parent.as_uri(), *filter(None, [tiles_from]))
            if not request.url.startswith(allowed):
                seen.requests.append(request.url)

        viewport = {"width": width, "height": 860}
        contexts.append(browser.new_context(viewport=viewport, offline=not tiles_from, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: seen.errors.append(error.stack))
        page.on("console", lambda m: m.type in ("error", "warning") and seen.errors.append(m.text))
        page.on("request", note)
        page.goto(path.as_uri())
        if path.name == "report.html" and options.get("java_script_enabled", True):
            page.wait_for_selector("body[data-ready]")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert seen == Watched()
