"""Beijing's report in Chromium, against the same map as a plain Leaflet page of GeoJSON.

The plain page is what `GeoDataFrame.explore` or folium would write, with Leaflet inlined so that
no download counts against it. It has the map alone: no figures, tables or sheets.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import geopandas as gpd
from playwright.sync_api import sync_playwright
from xstatic.pkg import leaflet

from benchmarks.measure import ROOT, print_table

CITY, REPEATS = "beijing-starbucks", 3
PLAIN = """<!doctype html><style>{css}</style><div id="map" style="height: 780px"></div>
<button id="next">Next</button><script>{js}</script><script>
const map = L.map("map", {{preferCanvas: true}}), years = [{years}];
const style = (key) => (f) => ({{stroke: false, color: f.properties[key] > 0.1 ? "navy" : "tan"}});
let cells = L.geoJSON(years.at(-1), {{style: style("score")}});
map.fitBounds(cells.getBounds()).addLayer(cells).addLayer(L.geoJSON({roads}, {{weight: 0.5}}));
next.onclick = () => cells.setStyle(style("gap"));
document.body.dataset.ready = "";
</script>"""
# Seconds from the click, or from the start of loading, until the next frame has been drawn.
PAINTED = """async (selector) => {
  const started = selector ? performance.now() : 0;
  if (selector) document.querySelector(selector).click();
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  return (performance.now() - started) / 1000;
}"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "snakemake", "--directory", folder, "--cores", "all"]
        command += ["--configfile", str(ROOT / "tests" / "studies" / f"{CITY}.yaml")]
        command += ["--config", "study={seeds: 1, trees: 10}"]
        subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
        compare(Path(folder, "results", CITY))


def compare(city: Path) -> None:
    clicks = {
        city / "report.html": {
            "switch layer": "#controls button + *",
            "open a sheet": ".list button",
        },
        _plain_page(city): {"switch layer": "#next"},
    }
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        rows = []
        for path, selectors in clicks.items():
            runs = [_visit(browser, path, selectors) for _ in range(REPEATS)]
            best = {f"{step}, s": min(run[step] for run in runs) for step in runs[0]}
            rows.append({"page": path.name, "MB": path.stat().st_size / 1e6, **best})
    print_table(rows)


def _visit(browser: Any, path: Path, selectors: dict[str, str]) -> dict[str, float]:
    with browser.new_page(viewport={"width": 1440, "height": 860}) as page:
        page.goto(path.as_uri(), wait_until="commit")
        page.wait_for_function("() => document.body?.dataset.ready === ''", timeout=120_000)
        steps = {"open": None, **selectors}
        return {step: page.evaluate(PAINTED, selector) for step, selector in steps.items()}


def _plain_page(city: Path) -> Path:
    def geojson(layer: str, columns: list[str]) -> str:
        shapes = gpd.read_file(city / "layers.gpkg", layer=layer, columns=columns)
        return shapes.to_crs(4326).to_json()

    years = [name for name in gpd.list_layers(city / "layers.gpkg").name if "cells_" in name]
    path = city / "plain.html"
    path.write_text(
        PLAIN.format(
            **{
                kind: Path(leaflet.BASE_DIR, f"leaflet.{kind}").read_text()
                for kind in ("css", "js")
            },
            years=",".join(geojson(name, ["score", "gap", "density"]) for name in years),
            roads=geojson("main_roads", []),
        ),
        encoding="utf-8",
    )
    return path
