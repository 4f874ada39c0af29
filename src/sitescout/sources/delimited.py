"""Delimited text, with every cell read as text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from sitescout.config.sources import Source
from sitescout.errors import InputError
from sitescout.sources import layout
from sitescout.sources.cells import fits
from sitescout.sources.encoding import detect_encoding
from sitescout.sources.headers import KNOWN, plain
from sitescout.sources.layout import HEAD_ROWS, Cells
from sitescout.sources.quality import Record
from sitescout.sources.rows import Rows

_DELIMITERS = ",;\t|"
_HEAD_BYTES, _BLOCK_BYTES = 1 << 18, 1 << 24
_SPLIT_NUMBER = re.compile(r"(?:^|,)\W?\d{1,3},\d{3}(?:\.\d+)?,")


def read_delimited(data: bytes, file: str, source: Source, record: Record) -> Rows:
    record.encoding = encoding = source.encoding or detect_encoding(data, file)
    try:
        if encoding != "utf_8":
            data = data.decode(encoding).encode()
        head = data[:_HEAD_BYTES].decode("utf-8-sig", "ignore")
        if "\0" in head:
            raise InputError(f"{file} is not text in {encoding}; set `encoding`, such as utf-16-le")
        if re.match(r"\s*<[!?a-zA-Z]", head):
            raise InputError(f"{file} is a web page or XML, not a table; save it as CSV or xlsx")
        delimiter, cells = _split_head(head)
        header_at = layout.header_row(cells, file, source)
        table = _parse(data, delimiter, cells[header_at], header_at + 1, file)
    except (UnicodeError, LookupError, csv.Error, pa.ArrowInvalid) as error:
        raise InputError(
            f"{file} can't be read as a table in the encoding {encoding} ({error!s:.200}); check "
            "`encoding` and that every quote is closed, or save it as CSV UTF-8"
        ) from None
    mark = None if delimiter in ";\t" else "."
    return layout.without_empty(Rows(file, table, source, record, header_at + 2, usual_mark=mark))


def _split_head(head: str) -> tuple[str, Cells]:
    """The delimiter that gives most rows one width, and the first rows split by it."""
    splits = {
        delimiter: list(
            islice(csv.reader(io.StringIO(head, newline=""), delimiter=delimiter), HEAD_ROWS)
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


def _parse(data: bytes, delimiter: str, header: Sequence[str], skip: int, file: str) -> pa.Table:
    headers = layout.unique_headers(header)
    uneven: dict[int, str] = {}
    has_quotes = b'"' in data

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
            newlines_in_values=has_quotes,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(headers, pa.string())),
    )
    if uneven:
        is_rare = any(fits(column, ".").any() for column in table.columns)
        evened = [
            _even(text, delimiter, len(headers), f"{file}, row {number}", is_rare)
            for number, text in uneven.items()
        ]
        was_uneven = np.zeros(len(table) + len(uneven), bool)
        was_uneven[np.array(list(uneven)) - skip - 1] = True
        order = np.where(was_uneven, len(table) + was_uneven.cumsum(), (~was_uneven).cumsum()) - 1
        table = pa.concat_tables([table, layout.text_table(evened, headers)]).take(order)
    if has_quotes:
        _check_quotes(table, delimiter, skip, file)
    return table


def _even(text: str, delimiter: str, width: int, where: str, is_rare: bool) -> list[str]:
    """A row that stops early is padded, and one with empty cells to spare is cut."""
    cells = next(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter), [])
    # 1,234.50 without quotes pushes the next cells along, and the last may be empty.
    is_shifted = is_rare and len(cells) > width and _SPLIT_NUMBER.search(text)
    if is_shifted or any(cell.strip() for cell in cells[width:]):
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
        if not any(b"\n" in bytes(chunk.buffers()[2] or b"") for chunk in column.chunks):
            continue
        swallowed = fits(column, whole_row + r"|\n.*\d[.,]\d{4}.*\n")
        if swallowed.any():
            raise InputError(
                f"{file}, row {np.argmax(swallowed) + skip + 1}: a quote is opened "
                "and not closed, so the next rows run into this one; close or remove it"
            )
