"""Dates in the usual spellings."""

import re
import unicodedata
from contextlib import suppress
from datetime import datetime, timedelta

import numpy as np
from dateutil import parser

from sitescout.errors import InputError
from sitescout.sources.cells import is_blank
from sitescout.sources.rows import Rows

_TIME = r"[T ,]+\d{1,2}:\d\d.*$"
_EXCEL_EPOCH = datetime(1899, 12, 30)
# What databases write for "no date", and people for "not closed".
_NO_DATE = r"0+|0000-00-00|9999.*|.*[/.-]9999|1899-12-3.|1900-01-0[01]|open|active|present|营业中"
_LATEST_SHORT_YEAR = 49


def read_dates(rows: Rows, *headers: str) -> list[np.ndarray]:
    """NaT where blank. The columns together show whether the day comes first."""
    columns = {header: rows.distinct(header) for header in headers}
    found = {text: _readings(text) for _, texts in columns.values() for text in texts}

    def error(text: str, problem: str) -> InputError:
        header, (codes, texts) = next(item for item in columns.items() if text in item[1][1])
        return rows.cell_error(np.argmax(codes == texts.index(text)), header, problem)

    orders = {True, False} if rows.source.day_first is None else {rows.source.day_first}
    for text, dates in found.items():
        if not dates:
            raise error(text, "is not a date; write it as 2021-03-25, or as a year")
        orders &= dates.keys()
        if not orders:
            raise error(
                text,
                "has its day and month in another order than the other dates or `day_first`; "
                "write it as 2021-03-25",
            )
    for text, dates in found.items():
        if len({dates[order] for order in orders}) > 1:
            raise error(
                text,
                f"could be {dates[True]:%d %B} or {dates[False]:%d %B}; "
                "set `day_first: true` or `day_first: false`",
            )
    order = orders.pop()
    return [
        np.array([found[text][order] for text in texts], "datetime64[us]")[codes]
        for codes, texts in map(columns.__getitem__, headers)
    ]


def _readings(text: str) -> dict[bool, datetime | None]:
    """The date with the day first (True) and the month first (False), where each is possible.

    A bare year or month is its first day.
    """
    text = re.sub(_TIME, "", unicodedata.normalize("NFKC", text).strip().lstrip("'"))
    if is_blank(text) or re.fullmatch(_NO_DATE, text.lower()):
        return {True: None, False: None}
    if found := re.fullmatch(r"(\d\d?)([-/. ]) ?(\d\d?)[-/. ] ?(\d{4}|\d\d)", text):
        first, second, year = (int(found[group]) for group in (1, 3, 4))
        dates: dict[bool, datetime | None] = {}
        for day_first, (day, month) in {True: (first, second), False: (second, first)}.items():
            with suppress(ValueError):
                dates[day_first] = datetime(_full_year(year), month, day)
        # Dots go with the day first wherever they are used.
        return {True: dates[True]} if found[2] == "." and True in dates else dates
    with suppress(ValueError, OverflowError):
        date = _one_reading(text)
        if 1700 <= date.year <= 2200:
            return {True: date, False: date}
    return {}


def _one_reading(text: str) -> datetime:
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        return _EXCEL_EPOCH + timedelta(days=int(float(text)))
    text = re.sub(r"^(\d{4})\.0$", r"\1", text)
    if found := re.fullmatch(r"(\d{4})(?:[-/.年 ]*(\d\d?)(?:[-/.月 ]*(\d\d?))?)?[年月日]?", text):
        year, month, day = (int(part or 1) for part in found.groups())
        return datetime(year, month, day)
    if found := re.fullmatch(r"([A-Za-z]+)[-' ]+(\d\d)", text):  # Mar-19, as Excel shows a month
        text = f"{found[1]} {_full_year(int(found[2]))}"
    # Without a year of its own, the text takes one that is refused.
    return parser.parse(text, default=datetime(1, 1, 1), dayfirst=True, ignoretz=True)


def _full_year(year: int) -> int:
    return year if year > 99 else year + (2000 if year <= _LATEST_SHORT_YEAR else 1900)
