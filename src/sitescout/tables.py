"""Write results for people and for scripts, and read them back."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd

# A spreadsheet runs text that starts like this as a formula.
_FORMULA_START = r"^(?=[=+\-@\t\r])(?![+\-]?\d+(?:\.\d+)?$)"
_GUARD = r"^'(?=[=+\-@\t\r])"
# Past 15 digits a whole number is a code, which a float would round.
_NUMBER = r"-?(?:(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?(?:e[+\-][0-9]+)?|inf)"


def write_csv(table: pd.DataFrame, path: str | Path) -> None:
    """Write a table in which text stays text. Where it isn't ASCII, a BOM tells Excel so."""
    safe = table.copy()
    for name in safe.select_dtypes(["object", "string", "category"]):
        safe[name] = _as_text(safe[name])
    safe.columns = _as_text(pd.Series(safe.columns))
    text = safe.to_csv(index=False, lineterminator="\n")
    Path(path).write_text(text, encoding="utf-8" if text.isascii() else "utf-8-sig", newline="")


def _as_text(values: pd.Series) -> pd.Series:
    return values.astype("string[python]").str.replace(_FORMULA_START, "'", regex=True)


def read_csv(path: str | Path, text_columns: Collection[str] = ()) -> pd.DataFrame:
    """What `write_csv` was given. Codes such as 007, and the names NA and null, stay text."""
    table = pd.read_csv(path, dtype=object, keep_default_na=False, na_values=[""])
    table.columns = table.columns.str.replace(_GUARD, "", regex=True)
    for name, values in table.items():
        given = values.dropna()
        if name not in text_columns and given.str.fullmatch(_NUMBER).all():
            table[name] = pd.to_numeric(values)
        elif name not in text_columns and given.isin(["True", "False"]).all():
            table[name] = values.map({"True": True, "False": False}).astype("boolean")
        else:
            table[name] = values.str.replace(_GUARD, "", regex=True).astype("string")
    return table


def write_json(value: Any, path: str | Path) -> None:
    """Write strict JSON, in which a missing number is null."""
    text = json.dumps(value, default=lambda item: item.tolist())
    strict = json.loads(text, parse_constant=lambda _: None)
    Path(path).write_text(json.dumps(strict, ensure_ascii=False, indent=1), encoding="utf-8")


def read_json(path: str | Path) -> Any:
    return json.loads(Path(path).read_bytes())
