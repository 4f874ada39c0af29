"""Turn a table of stores or candidates into the arrays that the models take."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from sitescout.errors import InputError

PREFIX = "f_"
UNKNOWN_CHAIN = -1
NO_CHAIN = "(no chain)"
SAME_ADDRESS_M = 10
# A text attribute gets a column for each of its commonest values.
MAX_LEVELS, MIN_LEVEL_STORES = 20, 3


@dataclass(frozen=True)
class Sites:
    """One row per site. A gap in `values` is NaN, as is a candidate's `log_revenue`."""

    values: np.ndarray
    chain: np.ndarray
    xy_m: np.ndarray
    address: np.ndarray
    log_revenue: np.ndarray

    def __len__(self) -> int:
        return len(self.chain)

    def __getitem__(self, rows: np.ndarray) -> "Sites":
        return Sites(*(getattr(self, field.name)[rows] for field in fields(self)))


def addresses(table: pd.DataFrame) -> np.ndarray:
    """A number that sites within a few metres of each other share."""
    pairs = KDTree(table[["x_m", "y_m"]].to_numpy(float)).query_pairs(
        SAME_ADDRESS_M, output_type="ndarray"
    )
    links = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(table), len(table)))
    return connected_components(links, directed=False)[1]


def text_keys(text: pd.Series) -> pd.Series:
    """Text as it is compared: case and stray spaces don't count, and a gap is empty."""
    return text.astype("string").fillna("").str.split().str.join(" ").astype("string").str.lower()


@dataclass(frozen=True)
class Encoding:
    """The feature columns and chains that the stores have. It holds nothing of their revenue."""

    numeric: list[str]
    levels: dict[str, list[str]]
    chains: dict[str, str]
    """Each chain's name, by its key."""

    @classmethod
    def of(cls, stores: pd.DataFrame) -> Self:
        chain = text_keys(stores["chain"])
        numeric, levels = [], {}
        for column in stores.columns[stores.columns.str.startswith(PREFIX)]:
            if pd.api.types.is_numeric_dtype(stores[column]):
                if stores[column].nunique() > 1:
                    numeric.append(column)
            elif not (keys := text_keys(stores[column])).equals(chain):
                counts = keys[keys != ""].value_counts().sort_index()
                common = counts[counts >= MIN_LEVEL_STORES].nlargest(MAX_LEVELS)
                if len(counts) > 1 and len(common):
                    levels[column] = list(common.index)
        names = stores["chain"].astype("string").str.strip().mask(chain == "", NO_CHAIN)
        return cls(numeric, levels, names.groupby(chain).first().to_dict())

    @property
    def columns(self) -> list[str]:
        """The table's column behind each feature."""
        return self.numeric + [column for column, levels in self.levels.items() for _ in levels]

    @property
    def features(self) -> list[str]:
        texts = [f"{column}={level}" for column, levels in self.levels.items() for level in levels]
        return [name.removeprefix(PREFIX) for name in self.numeric + texts]

    def encode(self, table: pd.DataFrame) -> Sites:
        columns = [_numbers(table, column) for column in self.numeric]
        for column, levels in self.levels.items():
            keys = text_keys(table[column]).to_numpy(object)
            columns += [np.where(keys == "", np.nan, keys == level) for level in levels]
        chain = text_keys(table["chain"])
        code = pd.Index(list(self.chains)).get_indexer(chain)
        if len(self.chains) == 1:
            code[(chain == "") | ("" in self.chains)] = 0
        return Sites(
            values=np.array(columns, float).reshape(len(columns), len(table)).T,
            chain=code,
            xy_m=table[["x_m", "y_m"]].to_numpy(float),
            address=addresses(table),
            log_revenue=np.log(table["revenue"].to_numpy(float))
            if "revenue" in table
            else np.full(len(table), np.nan),
        )


def _numbers(table: pd.DataFrame, column: str) -> np.ndarray:
    numbers = pd.to_numeric(table[column], errors="coerce").astype(float)
    if not pd.api.types.is_numeric_dtype(table[column]):
        for row in table[numbers.isna() & (text_keys(table[column]) != "")].to_dict("records"):
            raise InputError(
                f"candidate {row['id']}: `{column.removeprefix(PREFIX)}` is '{row[column]}', but "
                "the stores have numbers there; give a number or leave it empty"
            )
    return np.where(np.isfinite(numbers), numbers, np.nan)
