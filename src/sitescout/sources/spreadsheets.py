"""Delimited text and workbooks: find the table in them, and read every cell as text."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from sitescout.config.base import nearest_name
from sitescout.config.sources import Source
from sitescout.errors import InputError
from sitescout.sources import limits
from sitescout.sources.headers import KNOWN, headers_for, plain
from sitescout.sources.numbers import EITHER_MARK, readings
from sitescout.sources.quality import Record
from sitescout.sources.rows import REPEAT_MARK, Rows, as_text, cell_text

ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
_DELIMITERS = ",;\t|"
_HEAD_BYTES, _HEAD_ROWS = 1 << 18, 60
_BLOCK_BYTES = 1 << 24
Cells = Sequence[Sequence[str]]


def read_text(data: bytes, file: str, source: Source, record: Record) -> Rows:
    limits.check_limit(file, data.count(b"\n"), limits.MAX_ROWS, "rows")
    record.encoding = encoding = source.encoding or detect_encoding(data, file)
    try:
        if encoding != "utf_8":
            data = data.decode(encoding).encode()
        head = data[:_HEAD_BYTES].decode("utf-8-sig", "ignore")
        if re.match(r"\s*<[!?a-zA-Z]", head):
            raise InputError(f"{file} is a web page or XML, not a table; save it as CSV or xlsx")
        delimiter, cells = _split_head(head)
        header_at = _header_row(cells, file, source)
        table = _parse(data, delimiter, cells[header_at], header_at + 1, file)
    except (UnicodeError, LookupError, csv.Error, pa.ArrowInvalid) as error:
        raise InputError(
            f"{file} can't be read as a table in the encoding {encoding} ({error!s:.200}); check "
            "`encoding` and that every quote is closed, or save it as CSV UTF-8"
        ) from None
    mark = None if delimiter in ";\t" else "."
    return _without_empty(Rows(file, table, source, record, header_at + 2, usual_mark=mark))


def read_workbook(path: Path, source: Source, record: Record) -> Rows:
    import python_calamine

    file = path.name
    try:
        size = path.stat().st_size
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                size = sum(member.file_size for member in archive.infolist())
        limits.check_limit(file, size, limits.MAX_WORKBOOK_BYTES, "bytes unpacked")
        with path.open("rb") as stream:
            book = python_calamine.CalamineWorkbook.from_filelike(stream)
        shown = python_calamine.SheetVisibleEnum.Visible
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == shown]
        if source.sheet:
            names = [name for name in book.sheet_names if plain(name) == plain(source.sheet)]
            if not names:
                hint = nearest_name(source.sheet, book.sheet_names)
                raise InputError(f"{file} has no sheet '{source.sheet}'; {hint}")
        sheets = {}
        for name in names:
            sheet = book.get_sheet_by_name(name)
            last_row, last_column = sheet.end or (0, 0)
            limits.check_limit(file, last_row * last_column, limits.MAX_WORKBOOK_CELLS, "cells")
            if sheet.height:
                sheets[name] = sheet.to_python(skip_empty_area=False)
    except (python_calamine.CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{file} can't be read as a workbook ({error}); remove any password, and save it again"
        ) from None
    name = _choose_sheet(sheets, file, source)
    if len(sheets) > 1:
        record.note(f"Read the sheet '{name}'.")
    cells = [[_workbook_text(cell) for cell in row] for row in sheets[name]]
    header_at = _header_row(cells[:_HEAD_ROWS], file, source)
    table = _from_cells(cells[header_at + 1 :], _unique_headers(cells[header_at]))
    return _without_empty(Rows(file, table, source, record, header_at + 2, usual_mark=None))


def detect_encoding(data: bytes, file: str) -> str:
    found = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=1).best()
    if found is None:
        raise InputError(f"{file} is not text in UTF-8, UTF-16, GBK or cp1252; set `encoding`")
    return found.encoding


def _workbook_text(cell: object) -> str:
    text = cell_text(cell)
    # A fourth decimal keeps a true number from being taken for thousands.
    return f"{text}0" if isinstance(cell, float) and re.fullmatch(EITHER_MARK, text) else text


def _choose_sheet(sheets: dict[str, list], file: str, source: Source) -> str:
    def fits(rows: list) -> bool:
        head = [str(cell) for row in rows[:_HEAD_ROWS] for cell in row]
        roles = ("lon", "location", "lat_lon", "wkt")
        named = _named_headers(source)
        return any(plain(cell) in named for cell in head) or any(
            headers_for(r, head) for r in roles
        )

    if not sheets:
        raise InputError(f"{file} is empty; it needs a header and at least one row")
    likely = [name for name, rows in sheets.items() if fits(rows)] or list(sheets)
    if len(likely) > 1:
        raise InputError(f"{file} has the sheets {', '.join(likely)}; choose one with `sheet`")
    return likely[0]


def _split_head(head: str) -> tuple[str, Cells]:
    """The delimiter that gives most rows one width, and the first rows split by it."""
    splits = {
        delimiter: list(
            islice(csv.reader(io.StringIO(head, newline=""), delimiter=delimiter), _HEAD_ROWS)
        )
        for delimiter in _DELIMITERS
    }

    def regularity(delimiter: str) -> tuple[bool, int, int]:
        rows = [row for row in splits[delimiter] if len(row) > 1]
        width, count = next(iter(Counter(map(len, rows)).most_common(1)), (0, 0))
        names_a_role = any(
            plain(cell) in KNOWN for row in rows[:10] if len(row) >= width for cell in row
        )
        return names_a_role, count, width

    best = max(_DELIMITERS, key=regularity)
    return best, splits[best]


def _named_headers(source: Source) -> set[str]:
    keys = ("id", "revenue", "opened", "krige")
    named = [*source.columns.values(), *(getattr(source, key, None) for key in keys)]
    return {plain(name) for name in named if name}


def _header_row(cells: Cells, file: str, source: Source) -> int:
    """Titles and notes above the header fill few cells, and name fewer known columns."""
    filled = [[cell for cell in row if cell.strip()] for row in cells]
    widest = max(map(len, filled), default=0)
    if not widest:
        raise InputError(f"{file} is empty; it needs a header and at least one row")
    known = KNOWN | _named_headers(source)
    wide = [at for at, row in enumerate(filled) if 2 * len(row) > widest]
    scores = [sum(plain(cell) in known for cell in row) for row in filled]
    above_data = next((at for at in wide if 4 * len(filled[at]) >= 3 * widest), wide[0])
    best = max(range(min(above_data + 3, len(cells))), key=lambda at: (scores[at], at in wide, -at))
    if scores[best] >= 2 or (scores[best] and best in wide and best <= above_data):
        return best
    if sum("." in cell and bool(readings(cell)) for cell in filled[above_data]) >= 2:
        raise InputError(
            f"{file} has no header: row {above_data + 1} holds data; add a row of column names "
            "above it, such as name, lon, lat"
        )
    return above_data


def _unique_headers(cells: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    headers = []
    for position, cell in enumerate(cells, 1):
        header = " ".join(cell.replace("\ufeff", "").split()) or f"column {position}"
        seen[header] += 1
        headers.append(header if seen[header] == 1 else f"{header}{REPEAT_MARK}{seen[header]}")
    return headers


def _from_cells(cells: Cells, headers: list[str]) -> pa.Table:
    columns = zip(*cells, strict=True) if cells else [()] * len(headers)
    return pa.table([pa.array(column, pa.string()) for column in columns], names=headers)


def _parse(data: bytes, delimiter: str, header: Sequence[str], skip: int, file: str) -> pa.Table:
    headers = _unique_headers(header)
    uneven: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number] = row.text
        return "skip"

    table = pyarrow.csv.read_csv(
        # A last line with no line end can't be skipped.
        pa.BufferReader(data if len(data) > _HEAD_BYTES else data + b"\n"),
        # Only one thread can number the rows.
        pyarrow.csv.ReadOptions(
            use_threads=False,
            block_size=_BLOCK_BYTES,
            column_names=headers,
            skip_rows_after_names=skip,
        ),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(headers, pa.string())),
    )
    if uneven:
        evened = [
            _even(text, delimiter, len(headers), f"{file}, row {n}") for n, text in uneven.items()
        ]
        was_uneven = np.zeros(len(table) + len(uneven), bool)
        was_uneven[np.array(list(uneven)) - skip - 1] = True
        order = np.where(was_uneven, len(table) + was_uneven.cumsum(), (~was_uneven).cumsum()) - 1
        table = pa.concat_tables([table, _from_cells(evened, headers)]).take(order)
    if b'"' in data:
        _check_quotes(table, delimiter, skip, file)
    return table


def _even(text: str, delimiter: str, width: int, where: str) -> list[str]:
    """A row that stops early is padded, and one with empty cells to spare is cut."""
    cells = next(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter), [])
    if any(cell.strip() for cell in cells[width:]):
        raise InputError(
            f"{where} has {len(cells)} cells under {width} headers; put quotes round any value "
            f"that holds {delimiter!r}, or add the missing header"
        )
    return (cells + [""] * width)[:width]


def _check_quotes(table: pa.Table, delimiter: str, skip: int, file: str) -> None:
    """A quote that is never closed takes the rows after it into one cell."""
    separators = max(table.num_columns - 1, 1)
    whole_row = rf"\n(?:[^\n{delimiter}]*[{delimiter}]){{{min(separators, 500)}}}[^\n]*\d"
    for column in table.columns:
        swallowed = pc.match_substring_regex(column, whole_row + r"|\n.*\d[.,]\d{4}.*\n")
        if pc.any(swallowed).as_py():
            raise InputError(
                f"{file}, row {pc.index(swallowed, True).as_py() + skip + 1}: a quote is opened "
                "and not closed, so the next rows run into this one; close or remove it"
            )


def _without_empty(rows: Rows) -> Rows:
    """Empty rows and unnamed empty columns are layout, not data, so they are not counted."""

    def is_empty(values: pa.ChunkedArray) -> np.ndarray:
        return pc.equal(as_text(values), "").to_numpy(zero_copy_only=False)

    empty = np.flatnonzero(is_empty(rows.table.column(0)))
    for column in rows.table.columns[1:]:
        empty = empty[is_empty(column.take(empty))] if len(empty) else empty
    rows.at = np.delete(rows.at, empty)
    rows.record.rows_read -= len(empty)
    unnamed = [header for header in rows.headers if re.fullmatch(r"column \d+", header)]
    rows.table = rows.table.drop_columns([h for h in unnamed if is_empty(rows.table[h]).all()])
    return rows
