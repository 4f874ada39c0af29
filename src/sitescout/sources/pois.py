"""Points of interest, with their categories and whether each is the target or a competitor."""

import difflib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from sitescout.config.sources import PoiSource
from sitescout.errors import InputError
from sitescout.sources.categories import Classes, classify
from sitescout.sources.feeds import OpenFeed
from sitescout.sources.placing import check_not_missed, place_points, read_places
from sitescout.sources.quality import hull_coverage
from sitescout.sources.repeats import drop_repeated_ids, find_copies
from sitescout.sources.rows import Rows
from sitescout.standard import XY, Area

# The `category`, `where` and `exclude` of one source of the target or the competitors.
Selection = Mapping[str, Any]
_NO_PLACE = {"amap": "place name or address", "osm": "street furniture or other non-place"}


def read_pois(
    feeds: Sequence[OpenFeed[PoiSource]],
    area: Area,
    target: Sequence[Selection] = (),
    competitors: Sequence[Selection] = (),
) -> pd.DataFrame:
    tags = tuple(tag for selection in [*target, *competitors] for tag in _tags_in(selection))
    files = []
    for position, feed in enumerate(feeds):
        for path in feed.paths:
            rows = read_places(path, feed, area, tags)
            place_points(rows, area)
            if "operating_status" in rows.headers:
                rows.keep(~rows.holds("operating_status", ["*permanently*"]), "closed for good")
            files.append((position, rows))
    check_not_missed(list(feeds), area)
    drop_repeated_ids([rows for _, rows in files], [rows.role("id") for _, rows in files])
    files = [(position, rows) for position, rows in files if len(rows)]
    classified = [(rows, classify(rows, feeds[position].source)) for position, rows in files]
    for rows, classes in classified:
        is_first = ~find_copies(rows, classes.codes)
        rows.keep(is_first, "copy of another row")
        classes.codes = classes.codes[is_first]
    is_target = _select(classified, target, "target")
    is_competitor = _select(classified, competitors, "competitors")

    parts = []
    for at, (rows, classes) in enumerate(classified):
        position = files[at][0]
        if classes.scheme in ("osm", "overture"):
            feeds[position].credit_to(classes.scheme)
        is_place = np.array([group is not None for group, *_ in classes.classes])[classes.codes]
        is_place |= is_target[at] | is_competitor[at]
        rows.keep(is_place, _NO_PLACE.get(classes.scheme, ""))
        classes.codes = classes.codes[is_place]
        columns = {
            "category": classes.labels(0),
            "kind": classes.labels(1),
            "name": rows.text(rows.role("name")),
        }
        columns |= {"feed": np.int16(position), "is_target": is_target[at][is_place]}
        columns |= {"is_competitor": is_competitor[at][is_place]}
        columns |= dict(zip(XY, np.asarray(rows.xy), strict=True))
        parts.append(pd.DataFrame(columns, copy=False))
    if not any(map(len, parts)):
        raise feeds[0].record.nothing_left_error()
    pois = pd.concat([part.drop(columns=["category", "kind"]) for part in parts], ignore_index=True)
    for at, name in enumerate(["category", "kind"]):
        pois.insert(at, name, _in_use(union_categoricals([part[name] for part in parts])))
    for position, feed in enumerate(feeds):
        own = pois["feed"].to_numpy() == position
        x_m, y_m = (pois[axis].to_numpy()[own] for axis in XY)
        feed.record.coverage = hull_coverage(x_m, y_m, area.boundary)
    return pois


def _in_use(labels: pd.Categorical) -> pd.Categorical:
    used = np.bincount(labels.codes, minlength=len(labels.categories)) > 0
    return labels.set_categories(sorted(labels.categories[used]))


def _tags_in(selection: Selection) -> list[str]:
    keys = [selector.partition("=")[0] for selector in selection["category"] if "=" in selector]
    return [*keys, *selection.get("where", {}), *selection.get("exclude", {})]


def _select(
    files: Sequence[tuple[Rows, Classes]], selections: Sequence[Selection], key: str
) -> list[np.ndarray]:
    chosen = [np.zeros(len(rows), bool) for rows, _ in files]
    for selection in selections:
        for selector in selection["category"]:
            found = [_matching(rows, classes, selector) for rows, classes in files]
            if not any(hits.any() for hits in found):
                raise InputError(
                    f"`{key}`: no point of {files[0][0].file} in the area is '{selector}'; "
                    f"{_near_names(selector, [classes for _, classes in files])}"
                )
            for so_far, hits, (rows, _) in zip(chosen, found, files, strict=True):
                if hits.any():
                    so_far |= hits & rows.chosen(
                        selection.get("where", {}), selection.get("exclude", {})
                    )
    return chosen


def _matching(rows: Rows, classes: Classes, selector: str) -> np.ndarray:
    found = classes.selected(selector)
    column, _, value = selector.partition("=")
    if value and (header := rows.find(column)):  # OSM lists several values with semicolons
        found |= rows.holds(header, [value, f"{value};*", f"*;{value}", f"*;{value};*"])
    return found


def _near_names(selector: str, files: Sequence[Classes]) -> str:
    names = sorted({name for classes in files for _, name in classes.names()})
    near = difflib.get_close_matches(selector, names, n=3)
    near += [name for name in names if selector.casefold() in name.casefold()][:3]
    if near:
        return f"did you mean {' or '.join(map(repr, dict.fromkeys(near)))}?"
    groups = sorted({group for classes in files for group, *_ in classes.classes if group})
    return f"the categories are {', '.join(groups[:40])}"
