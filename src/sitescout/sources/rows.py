"""The rows of any file: their columns, which are kept, and why each other one was dropped."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from sitescout.config.base import nearest_name
from sitescout.config.sources import Source
from sitescout.errors import InputError
from sitescout.sources.cells import as_text, matches
from sitescout.sources.headers import headers_for, plain
from sitescout.sources.quality import Record

# Repeated headers are kept apart by this, followed by their count.
REPEAT_MARK = " #"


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

    def cell_error(self, position: int | np.integer, header: str, problem: str) -> InputError:
        cell = self.text(header, [int(position)])[0]
        return InputError(f"{self.where(position)}: '{cell:.60}' in '{header}' {problem}")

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

    def text(self, header: str | None, positions: ArrayLike | None = None) -> pd.Series:
        """Trimmed text, in which a missing value or column is empty. By default, of every row."""
        at = self.at if positions is None else self.at[np.asarray(positions)]
        if header is None:
            return pa.repeat("", len(at)).to_pandas()
        column = self.values(header) if positions is None else self.table[header].take(at)
        return as_text(column).to_pandas()

    def distinct(self, header: str) -> tuple[np.ndarray, list[str]]:
        """A column as positions in a list of its texts, so that each is examined once."""
        values = self.values(header)
        is_plain = values.type in (pa.string(), pa.large_string(), pa.int64(), pa.float64())
        values = values if is_plain else pa.chunked_array(as_text(values))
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
                hint = nearest_name("".join(patterns[:1]), self.distinct(header)[1][:5000])
                raise InputError(
                    f"{self.file}: no row has {' or '.join(map(repr, patterns))} in '{header}', "
                    f"as `where` asks; {hint}"
                )
            passes &= held
        for name, patterns in exclude.items():
            passes &= ~self.holds(self.column(name, "exclude"), patterns)
        return passes
