"""The report: one page that needs no network and no other file."""

import base64
import gzip
import hashlib
import io
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from PIL import Image
from xstatic.pkg import leaflet

from sitescout.config.report import Report
from sitescout.report import words
from sitescout.report.catalogue import Table, catalogue
from sitescout.report.evidence import sections
from sitescout.report.glyphs import font_face
from sitescout.report.mapdata import MAX_SHEETS, map_data
from sitescout.report.results import Results
from sitescout.report.templates import ASSETS, render
from sitescout.tables import read_json

SCRIPTS = ("dom.js", "tables.js", "cells.js", "map.js", "sheet.js", "main.js")


def render_page(
    results: Results,
    lists: dict[str, pd.DataFrame],
    answer: dict[str, Any],
    figures_folder: str | Path,
    left_out: Sequence[Sequence[str]],
    settings: Report,
) -> str:
    library = Path(leaflet.BASE_DIR, "leaflet.js").read_text("utf-8")
    parts = [re.sub(r"//# sourceMappingURL=.*", "", library)]
    parts += [(ASSETS / name).read_text("utf-8") for name in SCRIPTS]
    script = "\n".join(parts)
    data = map_data(results, lists) | {
        "name": results.name,
        "title": results.title,
        "synthetic": results.synthetic,
        "tiles": settings.tiles,
    }
    packed = json.dumps(data, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    page = render(
        "report.html.j2",
        answer=answer,
        sections=sections(results),
        tables=[_table(table) for table in catalogue(results, lists) if table.columns],
        figures=_figures(Path(figures_folder)),
        left_out=left_out,
        credits="; ".join(
            filter(None, [settings.tiles and settings.tiles_credit, results.credits])
        ),
        library_css=Path(leaflet.BASE_DIR, "leaflet.css").read_text("utf-8"),
        script=script,
        policy=_policy(script, settings.tiles),
        data=base64.b64encode(gzip.compress(packed.encode(), 6, mtime=0)).decode(),
    )
    return page.replace("</style>", f"{font_face(page, packed)}</style>", 1)


def _policy(script: str, tiles: str | None) -> str:
    """The browser itself then refuses any other script, and any request but for the tiles."""
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    images = "data:" + (f" {tiles.partition('//')[0]}" if tiles else "")
    return (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        f"font-src data:; img-src {images}; base-uri 'none'; form-action 'none'"
    )


def _figures(folder: Path) -> list[dict[str, Any]]:
    """As lossless WebP: a third of the PNG's size, and far quicker to open than the SVG."""
    figures = read_json(folder / "figures.json")
    for figure in figures:
        with Image.open(folder / f"{figure['name']}.png") as image:
            image.save(packed := io.BytesIO(), "webp", lossless=True, method=1, quality=0)
        figure["webp"] = base64.b64encode(packed.getvalue()).decode()
    return figures


def _table(table: Table) -> dict[str, Any]:
    """Each cell as its text and, for a number, the value that sorting and downloads use."""
    frame = table.frame.head(MAX_SHEETS)
    filled = frame.columns[(frame.astype("string").fillna("") != "").any()]
    names, headings, kinds = zip(*(c for c in table.columns if c[0] in filled), strict=True)
    cells = [
        [(words.show(value, kind), _exact(value, kind)) for value in frame[name].tolist()]
        for name, kind in zip(names, kinds, strict=True)
    ]
    styles = [kind if kind == "prose" else "text" * (kind in words.TEXT_KINDS) for kind in kinds]
    return {
        "about": table,
        "headings": list(zip(headings, styles, strict=True)),
        "rows": list(zip(*cells, strict=True)),
        "total": len(table.frame),
        "site_column": names.index("id") if table.site_kind else None,
    }


def _exact(value: Any, kind: str) -> str | None:
    if kind in words.TEXT_KINDS:
        return None
    return "" if pd.isna(value) else f"{value:.12g}"
