"""The maps among the figures."""

import itertools
import textwrap
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import shapely
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Patch

from sitescout.report import theme, words
from sitescout.report.figures.canvas import WIDTH_IN, Drawn, chart, tidy
from sitescout.report.lines import line_parts, spacing_m
from sitescout.report.results import Results
from sitescout.report.sites import priced_kind, ranks_by_revenue
from sitescout.report.surfaces import SURPRISE_LABELS, Surface, round_step, surprise_classes
from sitescout.standard import xy_m

MAX_LABELS, MAX_RINGS = 10, 10
_BACKING = {"boxstyle": "round,pad=0.15", "facecolor": "white", "alpha": 0.85, "linewidth": 0}


class Atlas:
    """Draws maps of one city."""

    def __init__(self, results: Results) -> None:
        self.results = results
        west, south, east, north = results.area.boundary.bounds
        self.span_m = max(east - west, north - south)
        pad_m = 0.02 * self.span_m
        self.bounds_m = west - pad_m, south - 3 * pad_m, east + pad_m, north + pad_m

    def outline(self, shapes: Any) -> np.ndarray:
        """All the lines as one, broken by NaN: far faster to draw than a path for each."""
        parts = shapely.simplify(line_parts(shapes), self.span_m / 1500, preserve_topology=False)
        points_m, part = shapely.get_coordinates(parts, return_index=True)
        return np.insert(points_m, np.flatnonzero(np.diff(part)) + 1, np.nan, axis=0).T

    @cached_property
    def main_roads(self) -> tuple[np.ndarray, float]:
        """Their outline, and its width in points."""
        lines = self.results.roads.query("is_main")["geometry"].to_numpy()
        return self.outline(lines), float(np.clip(30 * spacing_m(lines) / self.span_m, 0.1, 0.35))

    def blank(self, *, roads: bool = True) -> tuple[Figure, Axes]:
        west, south, east, north = self.bounds_m
        height_in = float(np.clip((WIDTH_IN - 1.4) * (north - south) / (east - west), 2.4, 5))
        figure, axes = chart(height_in + 0.7, xlim=(west, east), ylim=(south, north))
        axes.set(aspect="equal", xticks=[], yticks=[], frame_on=False, autoscale_on=False)
        # One image under the markers and the text keeps the SVG small.
        axes.set_rasterization_zorder(3)
        if roads:
            outline, width = self.main_roads
            axes.plot(*outline, color=theme.MUTED, linewidth=width, alpha=0.55)
        if self.results.has_boundary:
            axes.plot(*self.outline(self.results.area.boundary), color=theme.INK, linewidth=0.6)
        bar_m, y_m = round_step((east - west) / 6), south + 0.02 * self.span_m
        axes.plot([west, west + bar_m], [y_m, y_m], color=theme.INK, linewidth=2, zorder=4)
        self.label(axes, (west + bar_m, y_m), f"{bar_m / 1000:g} km", offset=(5, -2.5))
        credit = "\n".join(textwrap.wrap(tidy(self.results.credits, 400), 135))
        figure.supxlabel(credit, x=0.012, ha="left", fontsize=5.5, color=theme.MUTED)
        return figure, axes

    def fill(self, axes: Axes, classes: np.ndarray, colours: Sequence[str]) -> None:
        grid = self.results.cells.grid
        lattice = grid.lattice
        pixels = np.full((lattice.rows, lattice.columns), np.nan)
        pixels[grid.row, grid.column] = classes
        east_m = lattice.west_m + lattice.columns * lattice.step_m
        north_m = lattice.south_m + lattice.rows * lattice.step_m
        axes.imshow(
            pixels,
            cmap=ListedColormap(list(colours)),
            vmin=-0.5,
            vmax=len(colours) - 0.5,
            origin="lower",
            extent=(lattice.west_m, east_m, lattice.south_m, north_m),
            interpolation="nearest",
        )

    def surface(
        self, surface: Surface, period: str | None = None, *, roads: bool = True
    ) -> tuple[Figure, Axes]:
        figure, axes = self.blank(roads=roads)
        self.fill(axes, surface.classes[period or surface.latest], surface.colours)
        self.key(figure, surface.colours, surface.labels, words.sentence(surface.unit))
        return figure, axes

    @staticmethod
    def key(figure: Figure, colours: Sequence[str], labels: Sequence[str], title: str) -> None:
        patches = [
            Patch(facecolor=colour, edgecolor=theme.RULE, label=label)
            for colour, label in zip(colours, labels, strict=True)
        ]
        figure.legend(
            handles=patches[::-1],
            title=title,
            loc="outside right center",
            alignment="left",
            handlelength=1.2,
            labelspacing=0.3,
        )

    @staticmethod
    def label(axes: Axes, at_m: Any, text: str, offset: tuple[float, float], **sides: Any) -> None:
        axes.annotate(
            tidy(text, 20),
            at_m,
            offset,
            textcoords="offset points",
            fontsize=7,
            bbox=_BACKING,
            zorder=5,
            in_layout=False,
            **sides,
        )

    def name(self, axes: Axes, points_m: np.ndarray, names: Sequence[str]) -> None:
        """Label the first few, each at a corner that no earlier label covers."""
        taken: list[shapely.Polygon] = []
        for (x_m, y_m), name in zip(points_m[:MAX_LABELS], names, strict=False):
            width_m = self.span_m * (0.016 * min(len(name), 20) + 0.015)
            across = (1, -1) if x_m + width_m < self.bounds_m[2] else (-1,)
            for right, up in itertools.product(across, (1, -1)):
                room = shapely.box(x_m, y_m, x_m + right * width_m, y_m + up * 0.04 * self.span_m)
                if not (shapely.area(shapely.intersection(room, taken)) > 0).any():
                    sides = {
                        "ha": "left" if right > 0 else "right",
                        "va": "bottom" if up > 0 else "top",
                    }
                    self.label(axes, (x_m, y_m), name, (3.5 * right, 2.5 * up), **sides)
                    taken.append(room)
                    break


def dots(axes: Axes, points_m: np.ndarray, size: float, colour: Any, **options: Any) -> None:
    options = {"edgecolors": "white", "linewidths": 0.5, "zorder": 4, **options}
    x_m, y_m = points_m.T
    axes.scatter(x_m, y_m, size, colour, rasterized=len(points_m) > 200, **options)


def shortlist_map(atlas: Atlas, score: Surface, sites: pd.DataFrame | None) -> Drawn:
    figure, axes = atlas.surface(score)
    if sites is not None:
        dots(axes, xy_m(sites), 30, theme.RED)
        atlas.name(axes, xy_m(sites), sites["id"].tolist())
    title = f"The shortlist, {score.latest}"
    return Drawn("shortlist_map", "answer", title, f"{score.title}, by each cell's rank.", figure)


def study_maps(atlas: Atlas, surfaces: dict[str, Surface]) -> Iterator[Drawn]:
    results, density = atlas.results, surfaces["density"]
    for year in dict.fromkeys([results.years[0], results.year]):
        yield _ring_map(atlas, density, year)
    if "road_buffer" in results.table("metrics", results.year)["scope"].tolist():
        yield _road_buffer_map(atlas)
    yield _zone_map(atlas, density)
    figure, _ = atlas.surface(surfaces["gap"])
    caption = (
        "Predicted less actual density, from forests that did not see the cell's block. The "
        "paper advises opening where it is positive (purple)."
    )
    yield Drawn("gap_map", "study", f"The gap, {results.year}", caption, figure)
    if change := surfaces.get("change"):
        caption = "Later less earlier density, both at the earlier year's radius."
        title = f"The change, {change.latest}"
        yield Drawn("change_map", "study", title, caption, atlas.surface(change)[0])


def _ring_map(atlas: Atlas, density: Surface, year: int) -> Drawn:
    summary, rings = atlas.results.summary("study", year), atlas.results.table("rings", year)
    figure, axes = atlas.surface(density, str(year), roads=False)
    (centre_m,) = atlas.results.to_metres(**summary["centre"])
    step = -(-len(rings) // MAX_RINGS)
    for count, radius_m in enumerate(rings["to_m"].iloc[step - 1 :: step], start=1):
        ring = Circle(centre_m, radius_m, fill=False, color=theme.INK, linewidth=0.4, alpha=0.6)
        axes.add_artist(ring)
        if count % 2 == 0 or len(rings) < 5:
            atlas.label(axes, centre_m + np.array([0, radius_m]), f"{radius_m / 1000:g} km", (1, 1))
    dots(axes, centre_m[None], 22, theme.RED)
    caption = (
        f"{words.counted(summary['stores'], 'store')}, smoothed over "
        f"{summary['target_radius_m']:,.0f} m, with rings round the centre."
    )
    return Drawn(f"density_rings_{year}", "study", f"Store density, {year}", caption, figure)


def _road_buffer_map(atlas: Atlas) -> Drawn:
    results = atlas.results
    in_buffer = results.per_cell("in_road_buffer", "cells", results.year)
    figure, axes = atlas.blank()
    atlas.fill(axes, in_buffer, [theme.PAPER, theme.RISING[3]])
    dots(axes, xy_m(results.target_stores(results.year)), 2, theme.INK, linewidths=0, zorder=2.5)
    labels = ["other cells", "road buffer", "stores"]
    atlas.key(figure, [theme.PAPER, theme.RISING[3], theme.INK], labels, "")
    caption = f"{in_buffer.sum():,} of {len(in_buffer):,} cells have their centre near a main road."
    return Drawn("road_buffer_map", "study", f"The road buffer, {results.year}", caption, figure)


def _zone_map(atlas: Atlas, density: Surface) -> Drawn:
    results = atlas.results
    figure, axes = atlas.surface(density, roads=False)
    axes.plot(*atlas.outline(results.zones.table["geometry"].to_numpy()), color=theme.RED, lw=0.5)
    advice = results.table("advice")
    points_m = results.to_metres(advice["lon"], advice["lat"])
    dots(axes, points_m, 14, theme.RED)
    atlas.name(axes, points_m, [str(rank) for rank in advice["rank"]])
    caption = "Numbers mark the zones with the largest gap, as in the ranking."
    return Drawn("zones_map", "study", f"Zones over density, {results.year}", caption, figure)


def revenue_maps(atlas: Atlas, lists: dict[str, pd.DataFrame]) -> Iterator[Drawn]:
    results, stores = atlas.results, atlas.results.table("revenue_stores")
    stores = stores.sort_values("surprise", key=abs, kind="stable")
    figure, axes = atlas.blank()
    colours = np.array(theme.SURPRISE)[surprise_classes(stores)]
    size = float(np.clip(12000 / len(stores), 3, 28))
    dots(axes, xy_m(stores), size, colours, edgecolors=theme.MUTED, linewidths=0.25)
    atlas.key(figure, theme.SURPRISE, SURPRISE_LABELS, "Revenue")
    caption = "Patches of one colour are something local that the model has missed."
    yield Drawn("stores_map", "revenue", "Stores against expectation", caption, figure)
    kind = priced_kind(results)
    if kind in lists and ranks_by_revenue(results):
        sites = lists[kind]
        figure, axes = atlas.blank()
        classes, edges = pd.qcut(sites["predicted"], 4, False, retbins=True, duplicates="drop")
        edges = [words.short(edge) for edge in np.resize(edges, max(len(edges), 2))]
        labels = [f"{low} to {high}" for low, high in itertools.pairwise(edges)]
        shades = theme.RISING[-len(labels) :]
        dots(axes, xy_m(stores), 4, theme.GREY, linewidths=0)
        size = float(np.clip(2000 / len(sites), 8, 42))
        dots(axes, xy_m(sites), size, np.array(shades)[classes.fillna(0).to_numpy(int)])
        atlas.name(axes, xy_m(sites), sites["id"].tolist())
        atlas.key(figure, shades, labels, "Sales a year")
        caption = "Each candidate's own sales, before any taken from your stores (grey)."
        yield Drawn("candidates_map", "revenue", "Predicted revenue", caption, figure)
