"""The rows of any file: their columns as text, numbers or dates, and why each one was dropped."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sitescout.config.base import nearest_name
from sitescout.config.sources import Source
from sitescout.errors import InputError
from sitescout.sources.headers import headers_for, plain
from sitescout.sources.numbers import EITHER_MARK, degrees, is_blank, marks_shown, readings
from sitescout.sources.quality import Record

_SIMPLE_NUMBER = r"^-?\d{1,30}([.,]\d+)?$"
_SAMPLE_ROWS = 200
_SPACES = " \t\r\n\u00a0\u200b\u202f\u3000\ufeff"
# Repeated headers are kept apart by this, followed by their count.
REPEAT_MARK = " #"


class NotNumbersError(InputError):
    """A column holds text that is no number."""


@dataclass
class Rows:
    """A file's rows. Dropping some narrows `at`, so that unused columns are never copied."""

    file: str
    table: pa.Table
    source: Source
    record: Record
    first_row: int = 1
    """The number that the user's spreadsheet shows for the table's first row."""
    usual_mark: str | None = "."
    """The decimal mark to assume where no value shows it."""
    datum: str | None = None
    """The CRS that the file itself declares."""
    shapes: np.ndarray | None = None
    xy: np.ndarray | None = None
    """(2, n), for points; `shapes` is then None."""
    place_columns: list[str] = field(default_factory=list)
    at: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        self.at = np.arange(self.table.num_rows, dtype=np.int32)
        self.record.rows_read += len(self)

    def __len__(self) -> int:
        return len(self.at)

    @property
    def headers(self) -> list[str]:
        return self.table.column_names

    def keep(self, wanted: np.ndarray, reason: str) -> None:
        """Drop the other rows, and count them under `reason`."""
        if wanted.all():
            return
        self.record.drop(reason, len(wanted) - np.count_nonzero(wanted))
        self.at = self.at[wanted]
        self.shapes = None if self.shapes is None else self.shapes[wanted]
        self.xy = None if self.xy is None else self.xy.compress(wanted, axis=1)

    def row_numbers(self) -> np.ndarray:
        return self.at + self.first_row

    def where(self, position: int | np.integer) -> str:
        return f"{self.file}, row {self.at[position] + self.first_row}"

    def find(self, name: str) -> str | None:
        """The header that a name means, whatever its case and punctuation."""
        found = [header for header in self.headers if header == name]
        found = found or [header for header in self.headers if plain(header) == plain(name) != ""]
        return self._only(found, f"could be '{name}'", "rename one") if found else None

    def column(self, name: str, key: str) -> str:
        """The header that the config's `key` names."""
        if header := self.find(name):
            return header
        raise InputError(
            f"{self.file} has no column '{name}', which `{key}` names; "
            f"{nearest_name(name, self.headers)}"
        )

    def role(self, role: str, *, projected: bool = False) -> str | None:
        """The header with a role: as `columns` says, or by its name."""
        named = {str(key): name for key, name in self.source.columns.items()}
        if role in named:
            return self.column(named[role], f"columns: {role}")
        found = headers_for(role, self.headers, projected=projected)
        if role in ("id", "name"):  # these only label a row, so any of them will do
            return next(iter(found), None)
        fix = f"choose with `columns: {{{role}: HEADER}}`"
        return self._only(found, f"could be the {role}", fix) if found else None

    def _only(self, found: list[str], claim: str, fix: str) -> str:
        twins = [h for h in self.headers if h.startswith(found[0] + REPEAT_MARK)]
        for other in [*found[1:], *twins]:
            if not self.table[other].equals(self.table[found[0]]):
                raise InputError(f"{self.file}: both '{found[0]}' and '{other}' {claim}; {fix}")
        return found[0]

    def values(self, header: str) -> pa.ChunkedArray:
        column = self.table[header]
        return column if len(self) == len(column) else column.take(self.at)

    def text(self, header: str | None) -> pd.Series:
        """Trimmed text, in which a missing value or column is empty."""
        texts = pa.repeat("", len(self)) if header is None else as_text(self.values(header))
        return texts.to_pandas()

    def distinct(self, header: str) -> tuple[np.ndarray, list[str]]:
        """A column as positions in a list of its texts, so that each is examined once."""
        values = self.values(header)
        values = values if pa.types.is_string(values.type) else as_text(values)
        coded = pc.dictionary_encode(values, null_encoding="encode").combine_chunks()
        return coded.indices.to_numpy(), as_text(coded.dictionary).to_pylist()

    def holds(self, header: str, patterns: Iterable[str]) -> np.ndarray:
        codes, texts = self.distinct(header)
        return matches(texts, patterns)[codes]

    def chosen(
        self, where: Mapping[str, list[str]], exclude: Mapping[str, list[str]]
    ) -> np.ndarray:
        """The rows that pass a source's `where` and `exclude`."""
        passes = np.ones(len(self), bool)
        for name, patterns in where.items():
            header = self.column(name, "where")
            held = self.holds(header, patterns)
            if len(self) and not held.any():
                raise InputError(
                    f"{self.file}: no row has {' or '.join(map(repr, patterns))} in '{header}', "
                    f"as `where` asks; {nearest_name(''.join(patterns[:1]), self.distinct(header)[1][:5000])}"
                )
            passes &= held
        for name, patterns in exclude.items():
            passes &= ~self.holds(self.column(name, "exclude"), patterns)
        return passes

    def coordinates(self, header: str) -> np.ndarray:
        """NaN where blank, and infinity where unreadable."""
        return as_coordinates(self.values(header))

    def numbers(self, header: str) -> np.ndarray:
        """NaN where blank."""
        values = self.values(header)
        if _is_numeric(values.type):
            numbers = pc.cast(values, pa.float64(), safe=False).to_numpy()
            return np.where(np.isfinite(numbers), numbers, np.nan)
        codes, texts = self.distinct(header)
        column = pa.array(texts, pa.string())
        simple = _match(column, _SIMPLE_NUMBER) & ~_match(column, f"^{EITHER_MARK}$")
        numbers = np.full(len(texts), np.nan)
        numbers[simple] = _cast_simple(column.filter(simple))
        open_to_doubt = {}
        for index in np.flatnonzero(~simple):
            if is_blank(texts[index]):
                continue
            found = readings(texts[index])
            if not found:
                raise NotNumbersError(
                    f"{self.where(np.argmax(codes == index))}: '{texts[index]:.60}' in "
                    f"'{header}' is not a number; correct it, or leave the cell empty"
                )
            numbers[index] = next(iter(found.values()))
            if len(set(found.values())) > 1:
                open_to_doubt[index] = found
        if open_to_doubt:
            mark = self._decimal_mark(texts)
            if mark is None:
                index, found = next(iter(open_to_doubt.items()))
                raise InputError(
                    f"{self.where(np.argmax(codes == index))}: '{texts[index]}' in '{header}' "
                    f"could be {found['.']:g} or {found[',']:g}; state the decimal mark with "
                    '`decimal: "."` or `decimal: ","`'
                )
            numbers[list(open_to_doubt)] = [found[mark] for found in open_to_doubt.values()]
        return numbers[codes]

    def _decimal_mark(self, texts: Sequence[str]) -> str | None:
        if self.source.decimal:
            return self.source.decimal
        shown = marks_shown(texts[: 25 * _SAMPLE_ROWS]) or self._marks_in_file
        return next(iter(shown)) if len(shown) == 1 else None if shown else self.usual_mark

    @cached_property
    def _marks_in_file(self) -> set[str]:
        head = self.table.slice(0, _SAMPLE_ROWS).columns
        texts = (as_text(column) for column in head if pa.types.is_string(column.type))
        return marks_shown({text for column in texts for text in column.to_pylist()})

    def numbers_or_text(self, header: str) -> np.ndarray | pd.Series:
        """Numbers where every cell is one. Codes with leading zeros stay text."""
        text = self.text(header)
        if not text.str.fullmatch(r"0\d+|\+\d[\d ]{7,}|\d{16,}").any():
            with suppress(NotNumbersError):
                return self.numbers(header)
        return text.where(text != "")

    def dates(self, *headers: str) -> list[np.ndarray]:
        """NaT where blank. The columns together show whether the day comes first."""
        from sitescout.sources.dates import date_readings

        columns = {header: self.distinct(header) for header in headers}
        found = {text: date_readings(text) for _, texts in columns.values() for text in texts}

        def fail(text: str, problem: str) -> InputError:
            header, (codes, texts) = next(c for c in columns.items() if text in c[1][1])
            where = self.where(np.argmax(codes == texts.index(text)))
            return InputError(f"{where}: '{text:.60}' in '{header}' {problem}")

        orders = {True, False} if self.source.day_first is None else {self.source.day_first}
        for text, dates in found.items():
            if not dates:
                raise fail(text, "is not a date; write it as 2021-03-25, or as a year")
            orders &= dates.keys()
            if not orders:
                raise fail(
                    text,
                    "has its day and month in another order than the other dates or `day_first`; "
                    "write it as 2021-03-25",
                )
        for text, dates in found.items():
            if len({dates[order] for order in orders}) > 1:
                raise fail(
                    text,
                    f"could be {dates[True]:%d %B} or {dates[False]:%d %B}; "
                    "set `day_first: true` or `day_first: false`",
                )
        order = orders.pop()
        return [
            np.array([found[text][order] for text in texts], "datetime64[us]")[codes]
            for codes, texts in (columns[header] for header in headers)
        ]


def as_text(values: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if (
        pa.types.is_floating(values.type)
        or pa.types.is_nested(values.type)
        or _is_binary(values.type)
    ):
        values = pa.array([cell_text(value) for value in values.to_pylist()], pa.string())
    return pc.utf8_trim(pc.fill_null(pc.cast(values, pa.string()), ""), _SPACES)


def cell_text(value: object) -> str:
    """A typed cell as a person would write it: the id 12.0 is 12."""
    if isinstance(value, float):
        return "" if np.isnan(value) else str(int(value)) if value.is_integer() else repr(value)
    return "" if value is None else str(value)


def as_coordinates(values: pa.Array | pa.ChunkedArray) -> np.ndarray:
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return pc.cast(values, pa.float64()).to_numpy(zero_copy_only=False)
    texts = as_text(values)
    simple = _match(texts, _SIMPLE_NUMBER)
    numbers = np.full(len(texts), np.nan)
    numbers[simple] = _cast_simple(texts.filter(simple))
    rest = ~simple & pc.not_equal(texts, "").to_numpy(zero_copy_only=False)
    numbers[rest] = [degrees(text) for text in texts.filter(rest).to_pylist()]
    return numbers


def comparable(text: str) -> str:
    """A value without its case, or the zeros that a spreadsheet adds to and takes from a code."""
    return re.sub(r"^0*(\d+?)(?:[.,]0+)?$", r"\1", " ".join(text.casefold().split()))


def matches(texts: Sequence[str], patterns: Iterable[str]) -> np.ndarray:
    """Which texts fit any pattern, in which `*` stands for any text and `?` for one character."""
    patterns = set(patterns)
    wild = {pattern for pattern in patterns if re.search(r"[*?]", pattern) and pattern != "?"}
    exact = set(map(comparable, patterns - wild))
    found = np.array([comparable(text) in exact for text in texts], bool)
    for pattern in wild:
        like = re.sub(r"([%_\\])", r"\\\1", pattern).replace("*", "%").replace("?", "_")
        fits = pc.match_like(pa.array(texts, pa.string()), like, ignore_case=True)
        found |= fits.to_numpy(zero_copy_only=False)
    return found


def _match(texts: pa.Array | pa.ChunkedArray, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


def _cast_simple(texts: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return pc.cast(pc.replace_substring(texts, ",", "."), pa.float64()).to_numpy()


def _is_numeric(kind: pa.DataType) -> bool:
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean)
    return any(test(kind) for test in tests)


def _is_binary(kind: pa.DataType) -> bool:
    return pa.types.is_binary(kind) or pa.types.is_large_binary(kind)
