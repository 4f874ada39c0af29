"""Find the table in a sheet of cells: its header below any titles, and its rows among blanks."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sitescout.config.sources import Source
from sitescout.errors import InputError
from sitescout.sources import limits
from sitescout.sources.cells import Column, as_text
from sitescout.sources.headers import KNOWN, plain
from sitescout.sources.numbers import readings
from sitescout.sources.rows import REPEAT_MARK, Rows

Cells = Sequence[Sequence[str]]
HEAD_ROWS = 60


def empty_error(file: str) -> InputError:
    return InputError(f"{file} has no rows; it needs a header and at least one row")


def named_headers(source: Source) -> set[str]:
    keys = ("id", "revenue", "opened", "krige")
    named = [*source.columns.values(), *(getattr(source, key, None) for key in keys)]
    return {plain(name) for name in named if name}


def header_row(cells: Cells, file: str, source: Source) -> int:
    """Titles and notes above the header fill few cells, and name fewer known columns."""
    filled = [[cell for cell in row if cell.strip()] for row in cells[:HEAD_ROWS]]
    widest = max(map(len, filled), default=0)
    if not widest:
        raise empty_error(file)
    limits.check_limit(file, widest, limits.MAX_COLUMNS, "columns")
    known = KNOWN | named_headers(source)
    wide = [at for at, row in enumerate(filled) if 2 * len(row) > widest]
    scores = [len(known.intersection(map(plain, row))) for row in filled]
    first_full = next((at for at in wide if 4 * len(filled[at]) >= 3 * widest), wide[0])
    best = max(range(min(first_full + 3, len(filled))), key=lambda n: (scores[n], n in wide, -n))
    if scores[best] >= 2 or (scores[best] and best in wide and best <= first_full):
        return best
    if sum(bool(re.search(r"\d[.,]\d", c) and readings(c)) for c in filled[first_full]) >= 2:
        raise InputError(
            f"{file} has no header: row {first_full + 1} holds data; add a row of column names "
            "above it, such as name, lon, lat"
        )
    return first_full


def unique_headers(cells: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    headers = []
    for position, cell in enumerate(cells, 1):
        header = " ".join(cell.replace("\ufeff", "").split()) or f"column {position}"
        seen[header] += 1
        headers.append(header if seen[header] == 1 else f"{header}{REPEAT_MARK}{seen[header]}")
    return headers


def text_table(cells: Sequence[Sequence[str | None]], headers: Sequence[str]) -> pa.Table:
    columns = zip(*cells, strict=True) if cells else [()] * len(headers)
    return pa.table([pa.array(column, pa.string()) for column in columns], names=list(headers))


def without_empty(rows: Rows) -> Rows:
    """Empty rows and unnamed empty columns are layout, not data, so they are not counted."""
    empty = np.flatnonzero(_is_empty(rows.table.column(0)))
    for column in rows.table.columns[1:]:
        empty = empty[_is_empty(column.take(empty))] if len(empty) else empty
    rows.at = np.delete(rows.at, empty)
    rows.record.rows_read -= len(empty)
    unnamed = [header for header in rows.headers if re.fullmatch(r"column \d+", header)]
    rows.table = rows.table.drop_columns([h for h in unnamed if _is_empty(rows.table[h]).all()])
    return rows


def _is_empty(values: Column) -> np.ndarray:
    return pc.equal(as_text(values), "").to_numpy(zero_copy_only=False)
