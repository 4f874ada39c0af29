"""Lists of stores: the user's own, their candidate sites, the target and competitors."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import shapely

from sitescout.config.sources import Source, StoreSource
from sitescout.errors import InputError
from sitescout.sources.cells import cell_text, commonest_spellings
from sitescout.sources.dates import read_dates
from sitescout.sources.feeds import OpenFeed
from sitescout.sources.numbers import read_numbers, read_numbers_or_text
from sitescout.sources.placing import check_not_missed, place_points, read_places
from sitescout.sources.quality import hull_coverage
from sitescout.sources.repeats import drop_repeated_ids
from sitescout.sources.rows import Rows
from sitescout.standard import XY, Area

_RESERVED = ("id", "name", "opened", "closed", "revenue", "months", "chain", *XY, "geometry")
# An attribute with this share of numbers is numeric, and its other cells are typing mistakes.
_MOSTLY = 0.8


def read_sites(
    feeds: Sequence[OpenFeed[Source]], area: Area, name: str, like: Mapping[str, Any] | None = None
) -> pd.DataFrame:
    """Candidates take their `chain` and `attributes` columns from `like`, the stores' settings."""
    is_own = name in ("stores", "candidates")
    files = []
    for feed in feeds:
        for path in feed.paths:
            rows = read_places(path, feed, area)
            place_points(rows, area, clip=not is_own)
            files.append(rows)
            x_m, y_m = np.asarray(rows.xy)
            feed.record.coverage = hull_coverage(x_m, y_m, area.boundary)
    check_not_missed(list(feeds), area)
    headers = [_id_column(rows) for rows in files]
    drop_repeated_ids(files, headers)
    parts, places = [], []
    for position, (rows, header) in enumerate(zip(files, headers, strict=True), 1):
        if header:
            _drop_copies(rows, header)
        ids = rows.text(header)
        # Counted among the data rows, so that a title or an empty row changes no id.
        numbers = pd.Series(np.arange(1, len(rows) + 1)).astype(str)
        prefix = ("row " if header else "") + (f"{position}-" if len(files) > 1 else "")
        part = {"id": ids.where(ids != "", prefix + numbers), "name": rows.text(rows.role("name"))}
        if isinstance(rows.source, StoreSource):
            part |= _own_columns(rows, rows.source, header, name, like or {})
        parts.append(pd.DataFrame(part | dict(zip(XY, np.asarray(rows.xy), strict=True))))
        places += [rows.where(at) for at in range(len(rows))] if is_own else []
    sites = _combine(parts)
    if is_own:
        _check_unique(sites["id"], places)
        _check_reach(sites, feeds[0], area, name)
    return sites


def _id_column(rows: Rows) -> str | None:
    named = getattr(rows.source, "id", None)
    return rows.column(named, "id") if named else rows.role("id")


def _drop_copies(rows: Rows, id_header: str) -> None:
    if rows.text(id_header).is_unique:
        return
    cells = pd.DataFrame({header: rows.text(header) for header in rows.headers})
    cells[XY] = np.asarray(rows.xy).T
    is_copy = cells.duplicated() & (cells[id_header] != "")
    rows.keep(~is_copy.to_numpy(bool), "copy of another row")


def _own_columns(
    rows: Rows, source: StoreSource, id_header: str | None, name: str, like: Mapping[str, Any]
) -> dict[str, Any]:
    keys = ("opened", "closed", "revenue", "months", "chain")
    headers = {key: rows.column(getattr(source, key), key) for key in keys if getattr(source, key)}
    attributes = {name: rows.column(name, "attributes") for name in source.attributes}
    attributes |= {name: h for name in like.get("attributes", []) if (h := rows.find(name))}
    chains = [like.get("chain"), *(name for name in attributes if name.lower() == "chain")]
    if chain := next(filter(None, (rows.find(name) for name in chains if name)), None):
        headers.setdefault("chain", chain)

    columns: dict[str, Any] = {}
    dated = [key for key in ("opened", "closed") if key in headers]
    columns.update(zip(dated, read_dates(rows, *(headers[key] for key in dated)), strict=True))
    columns |= {
        key: read_numbers(rows, headers[key]) for key in ("revenue", "months") if key in headers
    }
    if "chain" in headers:
        columns["chain"] = _one_spelling(rows.text(headers["chain"]).replace("", None))
    if len(dated) == 2 and (early := _closed_before_opened(columns)).any():
        raise InputError(
            f"{rows.where(np.argmax(early))}: '{headers['closed']}' is before "
            f"'{headers['opened']}'; correct one of them"
        )
    if name == "stores":
        never = np.full(len(rows), "NaT", "datetime64[us]")
        blank = {"opened": never, "closed": never, "revenue": np.nan, "months": np.nan}
        columns = blank | {"chain": rows.text(None).replace("", None)} | columns
    for attribute, header in attributes.items():
        if header == headers.get("revenue"):
            raise InputError(
                f"{rows.file}: '{header}' is the revenue, so can't be an attribute that predicts it"
            )
        if attribute not in _RESERVED:
            columns[attribute] = _attribute(rows, header)
        elif attribute not in ("id", "name") and headers.get(attribute) != header:
            raise InputError(
                f"{rows.file}: the attribute '{attribute}' has a name that sitescout uses; "
                "rename the column"
            )
    if name == "candidates":
        # The chain's column stays under its own header too, as the user will look for it there.
        used = {id_header, rows.role("name"), *rows.place_columns, *attributes.values()}
        for header in rows.headers:
            if header not in used and headers.get(header) != header:
                is_free = header not in _RESERVED or (header in keys and header not in columns)
                columns[header if is_free else f"{header} (yours)"] = _passed_on(rows, header)
    return columns


def _closed_before_opened(columns: Mapping[str, Any]) -> np.ndarray:
    # By year, as a bare year stands for its first day.
    return columns["closed"].astype("datetime64[Y]") < columns["opened"].astype("datetime64[Y]")


def _one_spelling(values: pd.Series) -> pd.Series:
    counts = values.value_counts()
    spellings = dict(zip(counts.index, commonest_spellings(counts.index, counts), strict=True))
    return values.map(spellings).astype(values.dtype)


def _attribute(rows: Rows, header: str) -> np.ndarray | pd.Series:
    values = read_numbers_or_text(rows, header)
    if isinstance(values, np.ndarray):
        return values
    given = values.dropna()
    if _MOSTLY <= given.str.fullmatch(r"-?[\d.,]+").mean() < 1 and given.nunique() > 10:
        return read_numbers(rows, header)  # names the first such cell
    return _one_spelling(values)


def _passed_on(rows: Rows, header: str) -> np.ndarray | pd.Series:
    """A column that no model reads must not stop the run."""
    try:
        return read_numbers_or_text(rows, header)
    except InputError:
        return rows.text(header)


def _combine(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """A column that is numbers in one file and text in another is text."""
    sites = pd.concat(parts, ignore_index=True)
    for name in sites.columns[sites.dtypes == np.dtype(object)]:
        sites[name] = sites[name].map(cell_text).replace("", None)
    return sites


def _check_unique(ids: pd.Series, places: list[str]) -> None:
    if not ids.is_unique:
        repeated = ids[ids.duplicated()].iloc[0]
        first, second = np.flatnonzero(ids == repeated)[:2]
        raise InputError(
            f"{places[second]}: the id '{repeated}' is also in {places[first]}; give each site one "
            "row, choose rows with `where`, or name another column with `id`"
        )


def _check_reach(sites: pd.DataFrame, feed: OpenFeed, area: Area, name: str) -> None:
    beyond = ~shapely.intersects_xy(area.reach, sites[XY].to_numpy())
    if beyond.all() and name == "stores":
        raise InputError(
            f"{feed.record.file} misses the study area: none of its {len(sites):,} stores is in or "
            "near it. Check the file, its `datum` and the boundary"
        )
    if beyond.any():
        feed.record.note(
            f"Beyond the area for which data is read: {beyond.sum():,} of {len(sites):,}."
        )
