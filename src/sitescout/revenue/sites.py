"""Own stores and candidates, in one form."""

from collections.abc import Sequence

import pandas as pd

from sitescout.errors import InputError
from sitescout.features.stores import open_in


def stores_of_year(every_store: pd.DataFrame, year: int) -> pd.DataFrame:
    """The own stores that are open at the end of the year."""
    stores = open_in(every_store, year).reset_index(drop=True)
    if stores.empty:
        raise InputError(f"no store is open in {year}; check `years`, `opened` and `closed`")
    return stores


def like_stores(
    candidates: pd.DataFrame, stores: pd.DataFrame, attributes: Sequence[str]
) -> pd.DataFrame:
    """Candidates with the stores' chain and attributes, of the same types; blank if not given."""
    alike = candidates.copy()
    for name in dict.fromkeys(["chain", *attributes]):
        header = header_of(candidates, name)
        given = candidates[header] if header else pd.Series(None, candidates.index, object)
        if name != "chain" and pd.api.types.is_numeric_dtype(stores[name]):
            alike[name] = numbers(given, candidates["id"], name)
        else:
            alike[name] = _spelt_like(given.astype("string"), stores[name].astype("string"))
    if stores["chain"].nunique(dropna=False) == 1:
        alike["chain"] = alike["chain"].fillna(stores["chain"].astype("string").iloc[0])
    return alike


def numbers(values: pd.Series, ids: pd.Series, name: str) -> pd.Series:
    found = pd.to_numeric(values, errors="coerce").astype(float)
    if (bad := found.isna() & values.astype("string").fillna("").str.strip().ne("")).any():
        raise InputError(
            f"candidate {ids[bad].iloc[0]}: `{name}` is '{values[bad].iloc[0]}'; give a number"
        )
    return found


def header_of(table: pd.DataFrame, name: str) -> str | None:
    """The column of that name, in any case."""
    alike = (header for header in table if header.casefold() == name.casefold())
    return name if name in table else next(alike, None)


def _spelt_like(values: pd.Series, known: pd.Series) -> pd.Series:
    """Two files typed apart differ in case; "KIOSK" is no new format."""
    spellings = {name.strip().casefold(): name for name in known.dropna().unique()}
    respelt = values.str.strip().str.casefold().map(spellings).astype("string")
    return values.where(values.isin(known) | respelt.isna(), respelt)
