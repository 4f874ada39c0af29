"""Sort a file's points into categories, and pick out those that a selector names."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sitescout.config.sources import ColumnCategories, PoiSource
from sitescout.errors import InputError
from sitescout.sources import amap_classes, osm_tags, overture_classes
from sitescout.sources.cells import as_text, commonest_spellings, is_blank, matches
from sitescout.sources.headers import plain
from sitescout.sources.rows import Rows

OTHER = "other"
_AMAP_HEADERS = ("typecode", "newtype", "类型编码", "type", "类型", "category")
_AMAP_LEVELS = (("大类", "中类", "小类"), ("Big Category", "Mid Category", "Sub Category"))
_OVERTURE_HEADERS = ("taxonomy.primary", "categories.primary", "basic_category")
# The feature (empty if unknown, None if it is no place), the kind, and the names it answers to.
Class = tuple[str | None, str, set[str]]


@dataclass
class Classes:
    """The distinct classes in a file, and each row's position among them."""

    scheme: str
    codes: np.ndarray
    classes: list[Class]

    def names(self) -> list[tuple[int, str]]:
        return [
            (position, name)
            for position, (group, kind, names) in enumerate(self.classes)
            for name in sorted({group or OTHER, kind, *names} - {""})
        ]

    def selected(self, selector: str) -> np.ndarray:
        """The rows in a group, or of a kind, code or tag."""
        named = self.names()
        texts = [name for _, name in named]
        found = matches(texts, [selector])
        if self.scheme != "column" or not found.any():
            found |= matches(list(map(osm_tags.usual_kind, texts)), [osm_tags.usual_kind(selector)])
        is_chosen = np.zeros(len(self.classes), bool)
        is_chosen[[position for (position, _), hit in zip(named, found, strict=True) if hit]] = True
        return is_chosen[self.codes]

    def labels(self, part: int) -> pd.Categorical:
        """Each row's group (0) or kind (1)."""
        codes, labels = pd.factorize(np.array([one[part] or OTHER for one in self.classes], object))
        return pd.Categorical.from_codes(codes[self.codes], pd.Index(labels, dtype=str))


def classify(rows: Rows, source: PoiSource) -> Classes:
    scheme = source.categories or source.source or _scheme_shown(rows)
    if isinstance(scheme, ColumnCategories):
        return _by_column(rows, rows.column(scheme.column, "categories: column"), scheme.groups)
    if scheme is None:
        return _by_column(rows, _category_column(rows), {})
    classes = {"amap": _by_amap, "osm": _by_osm, "overture": _by_overture}[scheme](rows)
    unknown = np.array([group == "" for group, *_ in classes.classes], bool)[classes.codes]
    if unknown.any():
        example = classes.classes[classes.codes[np.argmax(unknown)]][1]
        if scheme == "amap" and unknown.mean() > 0.5:
            raise InputError(
                f"{rows.where(np.argmax(unknown))}: '{example:.60}' is not one of Amap's classes, "
                "nor are most rows; name the column with `columns: {category: HEADER}`, or use "
                "`categories: {column: HEADER}`"
            )
        rows.record.note(f"Of no known class, so in `{OTHER}`: {unknown.sum():,}.")
    return classes


def _scheme_shown(rows: Rows) -> str | None:
    headers = set(rows.headers)
    if "category" in rows.source.columns:
        return None
    if headers.intersection(_OVERTURE_HEADERS):
        return "overture"
    if rows.find("category"):
        return None
    return "osm" if headers & {"amenity", "shop"} else "amap" if "typecode" in headers else None


def _category_column(rows: Rows) -> str:
    if header := rows.role("category"):
        return header
    raise InputError(
        f"{rows.file} has no category among its columns ({', '.join(rows.headers[:30])}); name "
        "one with `categories: {column: HEADER}`"
    )


def _by_column(rows: Rows, header: str, groups: dict[str, list[str]]) -> Classes:
    codes, texts = rows.distinct(header)
    spelled = commonest_spellings(texts, np.bincount(codes, minlength=len(texts)))
    kinds = ["" if is_blank(text) else text for text in spelled]
    found = np.array([OTHER] * len(texts) if groups else kinds, object)
    for group, patterns in reversed(groups.items()):
        held = matches(texts, patterns)
        found[held] = group
        if not held.any():
            rows.record.note(f"No value of '{header}' in the area is in the group `{group}`.")
    return Classes(
        "column", codes, [(g, kind, set()) for g, kind in zip(found, kinds, strict=True)]
    )


def _joined(columns: Sequence[pa.Array], separator: str) -> tuple[np.ndarray, list[str]]:
    joined = pc.binary_join_element_wise(*columns, separator)
    codes, texts = pd.factorize(joined.to_pandas())
    return codes, list(texts)


def _by_amap(rows: Rows) -> Classes:
    headers = {plain(header): header for header in rows.headers}
    named = [rows.role("category")] if "category" in rows.source.columns else []
    named += [headers[name] for name in _AMAP_HEADERS[:3] if name in headers]
    levels = [
        found for names in _AMAP_LEVELS if (found := list(filter(None, map(rows.find, names))))
    ]
    if levels and not named:
        codes, texts = _joined([as_text(rows.values(h)) for h in levels[0]], ";")
    else:
        named += [headers[name] for name in _AMAP_HEADERS[3:] if name in headers]
        codes, texts = rows.distinct(next(filter(None, named), None) or _category_column(rows))
    return Classes("amap", codes, [amap_classes.classify(text.strip(";")) for text in texts])


def _by_osm(rows: Rows) -> Classes:
    """From a column per key, or from one column of tags or bare kinds."""
    keys = [key for key in osm_tags.POI_KEYS if key in rows.headers]
    classes: list[Class] = []
    if keys and "category" not in rows.source.columns:
        codes, texts = _joined([as_text(rows.values(key)) for key in keys], "\x1f")
        tag_sets = [dict(zip(keys, text.split("\x1f"), strict=True)) for text in texts]
    else:
        codes, texts = rows.distinct(_category_column(rows))
        tag_sets = [dict([text.split("=", 1)]) if "=" in text else {"": text} for text in texts]
    for tags in tag_sets:
        pairs = [(k, v.strip()) for k, values in tags.items() for v in values.split(";") if v]
        names = {f"{key}={value}" for key, value in pairs}
        if "" in tags:
            classes.append((osm_tags.GROUP_OF_KIND.get(tags[""], ""), tags[""], set()))
        elif main := osm_tags.main_tag(tags):
            names |= {value for key, value in pairs if osm_tags.group_of(key, value)}
            classes.append((osm_tags.group_of(*main), main[1], names))
        else:
            kinds = [value for key, value in pairs if key in ("amenity", "leisure", "tourism")]
            classes.append((None, "".join(kinds[:1]), names))
    return Classes("osm", codes, classes)


def _by_overture(rows: Rows) -> Classes:
    headers = [header for header in _OVERTURE_HEADERS if header in rows.headers]
    columns = [as_text(rows.values(header)) for header in headers or [_category_column(rows)]]
    if "taxonomy.hierarchy" in rows.headers:
        hierarchy = rows.values("taxonomy.hierarchy").cast(pa.list_(pa.string()))
        columns.append(as_text(pc.binary_join(hierarchy, ">")))
    codes, texts = _joined(columns, "|")
    paths = [[n for part in text.split("|") for n in part.split(">")[::-1] if n] for text in texts]
    return Classes("overture", codes, [overture_classes.classify(path) for path in paths])
