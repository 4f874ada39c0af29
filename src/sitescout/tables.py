"""Write results for people and for scripts."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

# A spreadsheet runs text that starts like this as a formula.
_FORMULA_START = r"^(?=[=+\-@\t\r])(?![+\-]?\d+(?:\.\d+)?$)"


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


def write_json(value: Any, path: str | Path) -> None:
    """Write strict JSON, in which a missing number is null."""
    text = json.dumps(value, default=lambda item: item.tolist())
    strict = json.loads(text, parse_constant=lambda _: None)
    Path(path).write_text(json.dumps(strict, ensure_ascii=False, indent=1), encoding="utf-8")


def read_json(path: str | Path) -> Any:
    return json.loads(Path(path).read_bytes())
