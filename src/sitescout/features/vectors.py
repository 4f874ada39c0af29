"""Sums, weighted means and amounts by class of a layer of points, lines or polygons."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import shapely
from scipy.sparse import csr_array

from sitescout.config.sources import LayerSource
from sitescout.errors import InputError
from sitescout.features.overlay import Points, line_steps, polygon_shares
from sitescout.standard import RASTER, VECTOR, XY, holds_points, read_points, xy_m

MOST_CLASSES = 40
OTHER = "other"
# From values (rows, columns) and each row's group to their sums (areas, groups, columns).
Summer = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Vectors:
    table: pd.DataFrame
    unit: str
    """What an amount of it is measured in: count, km or km2."""
    amount: np.ndarray
    weight: np.ndarray
    """What means are weighted by where the layer names no column."""
    within: Callable[[np.ndarray], Summer]
    """Given areas, sums each row's values by the share of it inside them."""


def read_vectors(folder: str | Path, population_folder: str | Path | None = None) -> Vectors:
    if holds_points(folder):
        points = read_points(folder)
        return point_vectors(points.drop(columns=XY), xy_m(points))
    table = pq.ParquetFile(Path(folder, VECTOR)).read()
    shapes = shapely.from_wkb(table["geometry"].to_numpy())
    rows = table.drop_columns("geometry").to_pandas().reindex(range(len(shapes)))
    dimension = shapely.get_dimensions(shapes).max(initial=0)
    if dimension == 2:
        return polygon_vectors(rows, shapes, population_folder)
    if dimension == 1:
        return line_vectors(rows, shapes)
    return point_vectors(rows, shapely.get_coordinates(shapely.centroid(shapes)))


def point_vectors(table: pd.DataFrame, points_m: np.ndarray) -> Vectors:
    points, ones = Points(points_m), np.ones(len(points_m))
    return Vectors(
        table,
        "count",
        ones,
        ones,
        lambda areas: lambda values, group: points.sums(areas, values, group),
    )


def line_vectors(table: pd.DataFrame, lines: np.ndarray) -> Vectors:
    steps_m, line, share = line_steps(lines)
    steps, km = Points(steps_m), shapely.length(lines) / 1000

    def within(areas: np.ndarray) -> Summer:
        return lambda values, group: steps.sums(areas, values[line] * share[:, None], group[line])

    return Vectors(table, "km", km, km, within)


def polygon_vectors(
    table: pd.DataFrame, polygons: np.ndarray, population_folder: str | Path | None = None
) -> Vectors:
    km2 = shapely.area(polygons) / 1e6
    people = people_in(population_folder, polygons) if population_folder else None

    def within(areas: np.ndarray) -> Summer:
        shares = polygon_shares(polygons, areas)
        if people is not None and population_folder:
            # A polygon in which the population layer finds nobody is still shared out by area.
            area, polygon = shares.tocoo().coords
            cut = (shares.data < 1 - 1e-9) & (people[polygon] > 0)
            pieces = shapely.intersection(areas[area[cut]], polygons[polygon[cut]])
            shares.data[cut] = people_in(population_folder, pieces) / people[polygon[cut]]

        def sums(values: np.ndarray, group: np.ndarray) -> np.ndarray:
            groups, width = group.max(initial=0) + 1, values.shape[1]
            row, column = np.indices(values.shape).reshape(2, -1)
            spread = csr_array(
                (values.ravel(), (row, group[row] * width + column)), (len(group), groups * width)
            )
            return (shares @ spread).toarray().reshape(len(areas), groups, width)

        return sums

    # A trace of area keeps a mean defined where nobody lives.
    return Vectors(table, "km2", km2, km2 if people is None else people + 1e-9 * km2, within)


def summarise(vectors: Vectors, layer: LayerSource, areas: np.ndarray) -> pd.DataFrame:
    """Counts keep their total and rates are averaged. A blank is left out, never taken for 0."""
    sums = vectors.within(areas)
    columns = _sums_and_means(vectors, layer, sums) if layer.sum or layer.mean else {}
    if layer.by:
        group, classes = classes_of(vectors.table[layer.by])
        amounts = sums(vectors.amount[:, None], group)[..., 0]
        columns |= {f"{name}_{vectors.unit}": amounts[:, n] for n, name in enumerate(classes)}
    if not columns:
        together = np.zeros(len(vectors.amount), int)
        columns[vectors.unit] = sums(vectors.amount[:, None], together)[:, 0, 0]
    return pd.DataFrame(columns)


def classes_of(values: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's class as a number, and the names. Blanks and the rarest become `other`."""
    code, found = pd.factorize(values, use_na_sentinel=False)
    names = pd.Series(found).astype("string").fillna(OTHER).replace("", OTHER)
    rows = pd.Series(np.bincount(code, minlength=len(names))).groupby(names).sum()
    if len(rows) > MOST_CLASSES:
        kept = rows.drop(OTHER, errors="ignore").nlargest(MOST_CLASSES - 1).index
        names = names.where(names.isin(kept), OTHER)
    merged, classes = pd.factorize(names, sort=True)
    return merged[code], list(classes)


def _sums_and_means(vectors: Vectors, layer: LayerSource, sums: Summer) -> dict[str, np.ndarray]:
    values = vectors.table[[*layer.sum, *layer.mean]].to_numpy(float, na_value=np.nan)
    weight = vectors.weight
    if layer.weight:
        weight = vectors.table[layer.weight].to_numpy(float, na_value=np.nan)
    is_mean = np.arange(values.shape[1]) >= len(layer.sum)
    weights = np.where(is_mean, np.nan_to_num(weight)[:, None], 1) * np.isfinite(values)
    stacked = np.column_stack(
        [np.where(weights != 0, values, 0) * weights, weights, vectors.amount]
    )
    found = sums(stacked, np.zeros(len(values), int))[:, 0]
    total, known = np.split(found[:, :-1], 2, axis=1)
    result = total / np.where(known > 0, np.where(is_mean, known, 1), np.nan)
    if vectors.unit != "km2":
        # Polygons say where they have data. Between points and lines there is simply nothing.
        result[np.ix_(found[:, -1] == 0, ~is_mean)] = 0
    means = [f"{name}_mean" if name in layer.sum else name for name in layer.mean]
    return dict(zip([*layer.sum, *means], result.T, strict=True))


def people_in(folder: str | Path, areas: np.ndarray, among: Sequence[str] = ()) -> np.ndarray:
    """The people in each area, from a raster or from a column of them `among` a layer's."""
    if Path(folder, RASTER).exists():
        from sitescout.features.zonal import raster_values

        return np.nan_to_num(raster_values(folder, areas, per_km2=True)).clip(0)
    vectors = read_vectors(folder)
    numbers = list(among or vectors.table.select_dtypes("number"))
    named = [name for name in numbers if re.search("pop|people", name.casefold())] or numbers
    if len(named) > 1:
        raise InputError(
            f"several columns could be the population ({', '.join(named[:10])}); for `share_by` "
            "and `revenue.portfolio.demand`, name a layer with one `sum` column"
        )
    people = vectors.table[named[0]].fillna(0).to_numpy(float) if named else vectors.amount
    return vectors.within(areas)(people[:, None], np.zeros(len(people), int))[:, 0, 0]
