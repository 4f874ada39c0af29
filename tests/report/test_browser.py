"""The demo's report, used as a reader would. `visit` fails on any error or request."""

import io
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from sitescout.config.report import Report
from sitescout.report import words
from sitescout.report.answer import answer
from sitescout.report.page import render_page
from sitescout.report.sites import site_lists
from sitescout.report.surfaces import surfaces
from sitescout.tables import read_json
from tests.report.pages import download, printed_pages, try_everything

COLOUR_UNDER = """([x, y]) => {
  for (const tile of document.querySelectorAll("canvas.leaflet-tile")) {
    const box = tile.getBoundingClientRect();
    const [i, j] = [(x - box.left) / box.width, (y - box.top) / box.height];
    if (i < 0 || j < 0 || i >= 1 || j >= 1) continue;
    const probe = new OffscreenCanvas(1, 1).getContext("2d");
    probe.drawImage(tile, -Math.floor(256 * i), -Math.floor(256 * j));
    return [...probe.getImageData(0, 0, 1, 1).data].slice(0, 3);
  }
}"""


def centre_of(locator):
    box = locator.bounding_box()
    return [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2]


def test_the_first_screen_has_the_sites_the_reasons_the_verdicts_and_the_map(visit, demo):
    page, best = visit(demo / "report.html"), pd.read_csv(demo / "shortlist.csv").iloc[0]
    first = page.locator(".list.current li").first
    expect(first).to_contain_text(best.reason_1, ignore_case=True)
    expect(page.locator(".verdicts")).to_contain_text(read_json(demo / "verdict.json")["text"])
    for part in (".lead", ".verdicts", ".list.current ol", "#map", "#legend", ".synthetic"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".leaflet-control-scale")).to_contain_text("km")
    try_everything(page)


def test_each_layer_and_year_paints_its_own_values_under_the_pins(visit, demo, results):
    page, cells = visit(demo / "report.html"), results.table("shortlist").cell
    pins = [centre_of(pin) for pin in page.locator("#map .pin.shortlist").all()]
    assert len(pins) == len(cells)
    for name, surface in surfaces(results).items():
        page.get_by_role("button", name=name.title(), exact=True).first.click()
        for period, classes in surface.classes.items():
            if len(surface.classes) > 1:
                page.get_by_label("Year", exact=True).select_option(period)
            expect(page.locator("#legend")).to_contain_text(f"{surface.title}, {period}")
            painted = [f"#{bytes(page.evaluate(COLOUR_UNDER, pin)).hex()}" for pin in pins]
            assert painted == [surface.colours[one] for one in classes[cells]]
    page.get_by_label("Shortlist", exact=True).first.uncheck()
    page.mouse.click(*pins[0])
    density = results.table("cells", 2024).density[cells[0]]
    expect(page.locator(".leaflet-popup")).to_contain_text(f"Density, 2024: {density:.3g} stores")


def test_a_pin_and_a_sorted_row_open_their_own_sheets(visit, demo):
    page, sheet = visit(demo / "report.html"), "#sheet"
    page.locator("#map .pin.shortlist").nth(2).click()
    expect(page.locator(f"{sheet} h2")).to_contain_text("S3: ")
    page.get_by_role("button", name="Close").click()

    table = page.locator("#table-candidates")
    table.get_by_role("button", name="Sales", exact=True).click()
    table.locator("tbody tr").first.locator("td").last.click()
    worst = pd.read_csv(demo / "revenue" / "candidates.csv").nsmallest(1, "predicted").iloc[0]
    expect(page.locator(f"{sheet} h2")).to_contain_text(worst.id)
    interval = f"80% interval {words.short(worst.low)} to {words.short(worst.high)}"
    expect(page.locator(f"{sheet} .expected")).to_contain_text(interval)
    for title in ("Why it scores", "SHAP", "Nearest competitors", "Synthetic data"):
        expect(page.locator(sheet)).to_contain_text(title)
    page.locator(f"{sheet} section", has_text="most similar").locator(".link").first.click()
    expect(page.locator(f"{sheet} h2")).to_contain_text(f"{worst.similar_stores.split(',')[0]}: ")


def test_a_table_sorts_by_value_filters_and_downloads_what_it_shows(visit, demo):
    page = visit(demo / "report.html")
    table = page.locator("#table-candidates")
    for _ in range(2):
        table.get_by_role("button", name="rent").click()
    table.get_by_role("searchbox").fill("KIOSK")
    name, rows = download(page, "candidates")
    kiosks = pd.read_csv(demo / "revenue" / "candidates.csv", index_col="id").query(
        "chain == 'kiosk'"
    )
    assert name == "demo-candidates-synthetic.csv"
    assert [float(row["rent"]) for row in rows] == sorted(kiosks.rent, reverse=True)
    assert {r["Site"]: float(r["Net gain"]) for r in rows} == pytest.approx(kiosks.net.to_dict())
    expect(table.locator("tbody tr:visible")).to_have_count(len(kiosks))


@pytest.mark.parametrize("selector", [".list.current li button", "#map .pin.shortlist"])
def test_the_keyboard_reaches_a_sheet_and_comes_back(visit, demo, selector):
    page = visit(demo / "report.html")
    wanted = page.locator(selector).first
    for _ in range(60):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            break
    page.keyboard.press("Enter")
    expect(page.locator("#sheet h2")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#sheet")).to_be_hidden()
    expect(wanted).to_be_focused()


def test_a_phone_needs_no_sideways_scrolling(visit, demo):
    page = visit(demo / "report.html", width=360, has_touch=True, is_mobile=True)
    page.locator(".picks .tabs button").last.tap()
    page.locator(".list.current li button").first.tap()
    assert page.evaluate("[innerWidth, document.documentElement.scrollWidth]") == [360, 360]
    assert page.locator("#sheet").evaluate("sheet => sheet.scrollWidth") == 360


def test_print_gives_each_top_site_a_sheet_and_an_open_sheet_one_page(visit, demo):
    page = visit(demo / "report.html")
    assert 12 < printed_pages(page) < 24
    ids = [
        site["id"] for picks in read_json(demo / "answer.json")["picks"] for site in picks["sites"]
    ]
    titles = page.locator("#printed-sheets h2").all_text_contents()
    assert [title.partition(":")[0] for title in titles] == ids and len(ids) == 10
    page.locator("#table-candidates .link").first.click()
    assert printed_pages(page) == 1


def test_without_scripts_the_answer_a_map_and_the_tables_remain(visit, demo):
    page = visit(demo / "report.html", java_script_enabled=False)
    for part in (
        ".verdict",
        ".stills img",
        ".list[data-kind=candidates] li",
        "#table-shortlist td",
    ):
        expect(page.locator(part).first).to_be_visible()
    expect(page.locator("#map")).to_be_hidden()


def test_the_index_leads_to_the_report(visit, demo):
    page = visit(demo.parent / "index.html")
    expect(page.locator(".synthetic")).to_be_visible()
    page.locator("h2 a").click()
    page.wait_for_selector("body[data-ready]")
    assert page.url == (demo / "report.html").as_uri()


def test_tiles_are_fetched_once_asked_for(visit, demo, results, tmp_path):
    asked = []

    class Tiles(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            Image.new("RGB", (256, 256)).save(tile := io.BytesIO(), "png")
            self.send_response(200)
            self.end_headers()
            self.wfile.write(tile.getvalue())

    with ThreadingHTTPServer(("127.0.0.1", 0), Tiles) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        origin, lists = f"http://127.0.0.1:{server.server_port}", site_lists(results)
        settings = Report(tiles=origin + "/{z}/{x}/{y}.png", tiles_credit="<b>Tiles</b>")
        html = render_page(
            results, lists, answer(results, lists, 5), demo / "figures", [], settings
        )
        (tmp_path / "report.html").write_text(html, "utf-8")
        page = visit(tmp_path / "report.html", tiles_from=origin)
        expect(page.locator("img.leaflet-tile-loaded").first).to_be_attached()
        expect(page.locator(".credits")).to_contain_text("<b>Tiles</b>")
        page.wait_for_load_state("networkidle")
        page.close()
        server.shutdown()
    assert asked and all(path.count("/") == 3 for path in asked)
