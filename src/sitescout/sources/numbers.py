"""Numbers and degrees as people type them."""

import math
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sitescout.errors import InputError
from sitescout.sources.cells import Column, as_text, fits, is_blank
from sitescout.sources.rows import Rows

# 1,234 is a thousand or so in London, and one and a bit in Berlin.
EITHER_MARK = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
_SIMPLE = r"^-?\d{1,30}([.,]\d+)?$"
_SAMPLE_ROWS, _SAMPLE_CELLS = 200, 5000
_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽฿₺₫]|USD|EUR|GBP|CNY|RMB|AUD|CAD|CHF|JPY|INR|kr\.?|zł|元)"
_WITH_MARK = {
    mark: re.compile(
        rf"[-+]?(?:\d*|[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}})"
        rf"(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
_ANGLE = re.compile(
    r"([NSEW]?) *([-+]?)(\d+(?:\.\d+)?) *[°ºo度]? *(?:(\d+(?:\.\d+)?) *['′’分] *)?"
    r"(?:(\d+(?:\.\d+)?) *(?:[\"”秒]|''|′′) *)?([NSEW]?)"
)


class NotNumbersError(InputError):
    """A column holds text that is no number."""


def read_numbers(rows: Rows, header: str) -> np.ndarray:
    """NaN where blank."""
    values = rows.values(header)
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean)
    if any(test(values.type) for test in tests):
        numbers = pc.cast(values, pa.float64(), safe=False).to_numpy()
        return np.where(np.isfinite(numbers), numbers, np.nan)
    codes, texts = rows.distinct(header)
    column = pa.array(texts, pa.string())
    numbers = _simple_numbers(column)
    in_doubt = {}
    for index in np.flatnonzero(np.isnan(numbers) | fits(column, f"^{EITHER_MARK}$")):
        if is_blank(texts[index]):
            continue
        if not (found := readings(texts[index])):
            problem = "is not a number; correct it, or leave the cell empty"
            raise NotNumbersError(rows.cell_error(np.argmax(codes == index), header, problem))
        numbers[index] = next(iter(found.values()))
        if len(set(found.values())) > 1:
            in_doubt[index] = found
    if in_doubt:
        index, found = next(iter(in_doubt.items()))
        if not (mark := rows.source.decimal or _decimal_mark(rows, texts, texts[index])):
            raise rows.cell_error(
                np.argmax(codes == index),
                header,
                f"could be {found['.']:g} or {found[',']:g}; state the decimal mark with "
                '`decimal: "."` or `decimal: ","`',
            )
        numbers[list(in_doubt)] = [found[mark] for found in in_doubt.values()]
    return numbers[codes]


def read_numbers_or_text(rows: Rows, header: str) -> np.ndarray | pd.Series:
    """Numbers where every cell is one. Codes with leading zeros stay text."""
    text = rows.text(header)
    if not text.str.fullmatch(r"0\d+|\+\d[\d ]{7,}|\d{16,}").any():
        with suppress(NotNumbersError):
            return read_numbers(rows, header)
    return text.where(text != "")


def as_coordinates(values: Column) -> np.ndarray:
    """NaN where blank, and infinity where unreadable."""
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return pc.cast(values, pa.float64()).to_numpy(zero_copy_only=False)
    texts = as_text(values)
    numbers = _simple_numbers(texts)
    rest = np.isnan(numbers) & fits(texts, ".")
    numbers[rest] = [_degrees(text) for text in texts.filter(rest).to_pylist()]
    return numbers


def _simple_numbers(texts: Column) -> np.ndarray:
    """Those that are bare digits with one decimal mark at most; NaN for the others."""
    simple, numbers = fits(texts, _SIMPLE), np.full(len(texts), np.nan)
    dotted = pc.replace_substring(texts.filter(simple), ",", ".")
    numbers[simple] = pc.cast(dotted, pa.float64()).to_numpy()
    return numbers


def _decimal_mark(rows: Rows, texts: list[str], doubted: str) -> str | None:
    """The mark that the column shows or, failing that, the file's other columns."""
    shown = _marks_shown(texts)
    if not shown:
        head = rows.table.slice(0, _SAMPLE_ROWS)
        cells = {h: as_text(head[h]).to_pylist() for h in rows.headers if head[h].type == "string"}
        places = _marks_shown(cell for h in rows.place_columns for cell in cells.pop(h, []))
        # Coordinates keep their dots in any locale, so don't prove that 850.000 has decimals.
        shown = places - {"."} if "." in doubted else places
        shown |= _marks_shown(cell for column in cells.values() for cell in column)
    if shown:
        return shown.pop() if len(shown) == 1 else None
    # A program that writes 850.000 for 850 writes every number so.
    is_padded = any(re.search(r"\.\d\d0", text) for text in texts)
    is_regular = all(re.fullmatch(EITHER_MARK, text) or is_blank(text) for text in texts)
    return None if is_padded and not is_regular else rows.usual_mark


def readings(text: str) -> dict[str, float]:
    """The text's value under each decimal mark that can read it; none if it is no number."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    text = re.sub(rf"{_CURRENCY}|['’]|[.,]-$|(?<!\d)\s|\s(?!\d)|\s(?=\d{{3}})", "", text)
    if is_blank(text):  # accountants write "$ -" for zero
        return dict.fromkeys(".,", 0.0) if text == "-" else {}
    text = re.sub(r"^\((.+)\)$|^(.+)-$", r"-\1\2", text)
    digits, scale = (text[:-1], 100) if text.endswith("%") else (text, 1)
    values = {}
    for mark, group in (".,", ",."):
        if _WITH_MARK[mark].fullmatch(digits) and re.match(r"[-+]?[.,]?\d", digits):
            values[mark] = float(digits.replace(group, "").replace(mark, ".")) / scale
    return {mark: value for mark, value in values.items() if math.isfinite(value)}


def _marks_shown(texts: Iterable[str]) -> set[str]:
    """The decimal marks that some text can't be read without."""
    sample = islice((text for text in texts if "." in text or "," in text), _SAMPLE_CELLS)
    return {next(iter(found)) for found in map(readings, sample) if len(found) == 1}


def _degrees(text: str) -> float:
    """An angle such as 39°54'15"N or -93,6; infinity where the text is none."""
    if is_blank(text):
        return math.nan
    tidy = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    found = _ANGLE.fullmatch(tidy.lstrip("' ").replace(",", "."))
    if not found:
        return min(readings(text).values(), key=abs, default=math.inf)
    before, sign, whole, minutes, seconds, after = found.groups()
    value = float(whole) + float(minutes or 0) / 60 + float(seconds or 0) / 3600
    return -value if sign == "-" or (before or after) in ("S", "W") else value
