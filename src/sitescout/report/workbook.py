"""Every table in one Excel workbook."""

import math
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd
import xlsxwriter

from sitescout.report import theme
from sitescout.report.catalogue import Table

HEADER_ROW = 3
MAX_ROWS = 100_000
SYNTHETIC = "SYNTHETIC DATA: no figure here is real. "
_OPTIONS = {"in_memory": True, "default_date_format": "yyyy-mm-dd", "remove_timezone": True}


def write_workbook(
    answer: dict[str, Any],
    tables: Sequence[Table],
    left_out: Sequence[Sequence[str]],
    path: str | Path,
) -> None:
    mark = SYNTHETIC * answer["synthetic"]
    with xlsxwriter.Workbook(path, _OPTIONS) as book:
        # A fixed date, so that the same results give the same file.
        book.set_properties({"title": mark + answer["title"], "created": datetime(2000, 1, 1)})
        styles = {
            "title": book.add_format({"bold": True, "font_size": 14}),
            "header": book.add_format({"bold": True, "bottom": 1, "bg_color": theme.PAPER}),
            "wrapped": book.add_format({"text_wrap": True, "valign": "top"}),
            "large": book.add_format({"num_format": "#,##0"}),
            "small": book.add_format({"num_format": "0.000"}),
        }
        _contents(book.add_worksheet("contents"), styles, mark, answer, tables, left_out)
        for table in tables:
            _sheet(book.add_worksheet(table.key), styles, mark, table)


def _contents(
    sheet: Any,
    styles: dict[str, Any],
    mark: str,
    answer: dict[str, Any],
    tables: Sequence[Table],
    left_out: Sequence[Sequence[str]],
) -> None:
    sheet.set_column(0, 0, 28, styles["wrapped"])
    sheet.set_column(1, 1, 110, styles["wrapped"])
    sheet.write_string(0, 0, mark + answer["title"], styles["title"])
    lines = [("Answer", " ".join(answer["lead"]))]
    lines += [(one["about"], f"{one['title']}. {one['text']}") for one in answer["verdicts"]]
    lines += [("Left out", f"{part}. {why}") for part, why in left_out]
    for row, line in enumerate(lines, start=2):
        for column, text in enumerate(line):
            sheet.write_string(row, column, text)
    for row, table in enumerate(tables, start=len(lines) + 3):
        sheet.write_url(row, 0, f"internal:'{table.key}'!A1", string=table.key)
        sheet.write_string(row, 1, table.title)


def _sheet(sheet: Any, styles: dict[str, Any], mark: str, table: Table) -> None:
    frame = table.frame.head(MAX_ROWS)
    cut = f" The first {MAX_ROWS:,} of {len(table.frame):,} rows." * (len(frame) < len(table.frame))
    sheet.write_string(0, 0, mark + table.title, styles["title"])
    sheet.write_string(1, 0, table.caption + cut)
    for column, (name, values) in enumerate(frame.items()):
        sheet.write_string(HEADER_ROW, column, str(name), styles["header"])
        given = values.reset_index(drop=True).dropna()
        width, style = len(str(name)) + 4, None
        if values.dtype.kind == "f" and not str(name).startswith(("lon", "lat")):
            is_large = (given % 1 == 0).all() or given.abs().median() >= 100
            style = styles["large" if is_large else "small"]
        elif len(given) and values.dtype.kind not in "biuf":
            width = max(width, min(given.head(200).astype(str).str.len().max() + 2, 60))
        sheet.set_column(column, column, max(width, 12), style)
        for row, value in zip(given.index + HEADER_ROW + 1, given.tolist(), strict=True):
            # Plain `write` would take some names for formulas or links.
            if isinstance(value, bool | pd.Timestamp) or _is_finite(value):
                sheet.write(row, column, value)
            else:
                sheet.write_string(row, column, str(value))
    sheet.freeze_panes(HEADER_ROW + 1, 0)
    sheet.autofilter(HEADER_ROW, 0, HEADER_ROW + len(frame), frame.shape[1] - 1)


def _is_finite(value: Any) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)
