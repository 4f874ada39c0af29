"""All of a city's figures, and the list of them that the page reads."""

from collections.abc import Iterator
from pathlib import Path

from sitescout.report.figures.canvas import Drawn, save, style
from sitescout.report.figures.maps import Atlas, revenue_maps, shortlist_map, study_maps
from sitescout.report.figures.revenue import revenue_charts
from sitescout.report.figures.study import gain_curves, study_charts
from sitescout.report.results import Results
from sitescout.report.sites import site_lists
from sitescout.report.surfaces import surfaces
from sitescout.tables import write_json


def write_figures(results: Results, folder: str | Path) -> None:
    """`NAME.png`, `NAME.svg`, and their titles and captions in `figures.json`."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    listed = []
    with style():
        for drawn in _figures(results):
            save(drawn, Path(folder), synthetic=results.synthetic)
            about = {key: getattr(drawn, key) for key in ("name", "section", "title", "caption")}
            listed.append(about | {"size_in": drawn.figure.get_size_inches()})
    write_json(listed, Path(folder, "figures.json"))


def _figures(results: Results) -> Iterator[Drawn]:
    atlas, lists = Atlas(results), site_lists(results)
    if found := surfaces(results):
        yield shortlist_map(atlas, found["score"], lists.get("shortlist"))
        yield from gain_curves(results)
        yield from study_maps(atlas, found)
        yield from study_charts(results)
    if results.has_revenue:
        yield from revenue_maps(atlas, lists)
        yield from revenue_charts(results)
